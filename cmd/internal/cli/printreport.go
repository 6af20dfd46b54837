package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
)

func (s *sweeper) print(cmd *cobra.Command, out *output, report *inventory.Report) error {
	var settle reports.Settler
	if report.Inventory != "" && report.Coverage.Whole && s.format == "table" {
		settle = s.newSettler(cmd, report)
	}
	err := out.write(func(w io.Writer) error {
		return reports.Write(w, report, s.format, reports.TableOptions{
			Width: out.width(), Color: out.color(), All: s.all, Command: commandLine(cmd, s.options.Paths), Privileged: os.Geteuid() == 0,
			TriageCommand: spell("keysweep triage", givenFlags(cmd, append(sameMachineFlags, "deep", "memory")...)), Settler: settle,
			FindingsOnly: cmd.Name() == "verify" && !cmd.Flag("format").Changed,
		})
	})
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// exitFor returns err, or else the outcome that a verdict stands for.
func exitFor(verdict inventory.Verdict, err error) error {
	if err != nil {
		return err
	}
	return map[inventory.Verdict]exitCode{inventory.Clean: exitHolds, inventory.Findings: exitFindings, inventory.Incomplete: exitGaps}[verdict]
}

// commandLine spells the command that would repeat this sweep.
func commandLine(cmd *cobra.Command, paths []string) string {
	words := givenFlags(cmd, "inventory", "agent", "state-dir", "root", "process-tree", "rules", "host-name", "memory", "deep", "probe", "online")
	for _, name := range paths {
		if strings.HasPrefix(name, "-") {
			name = "./" + name
		}
		words = append(words, name)
	}
	return spell(cmd.CommandPath(), words)
}

func givenFlags(cmd *cobra.Command, names ...string) (words []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch isSwitch := flag.Value.Type() == "bool"; {
		case !slices.Contains(names, flag.Name):
		case !isSwitch:
			words = append(words, "--"+flag.Name, flag.Value.String())
		case flag.Value.String() == flag.DefValue:
		case flag.Value.String() == "true":
			words = append(words, "--"+flag.Name)
		default:
			words = append(words, "--"+flag.Name+"=false")
		}
	})
	return words
}

func spell(command string, words []string) string {
	line := strings.TrimSpace(command + " " + display.Command(words...))
	if os.Geteuid() == 0 && os.Getenv("SUDO_UID") != "" {
		return "sudo " + line
	}
	return line
}
