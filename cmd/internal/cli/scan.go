package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

type scanFlags struct {
	*sharedFlags
	rules             string
	all, memory, deep bool
}

func newScanCommand(shared *sharedFlags) *cobra.Command {
	flags := scanFlags{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Sweep this machine and print its key table",
		Long: `Sweep this machine's files, logins and processes, and print one row for each
credential with every place where it is. With paths, read only those.

It changes nothing outside its state folder, and makes no network call.`,
		Example: `  sudo keysweep scan
  sudo keysweep scan -i inventory.yaml --format json -o report.json
  keysweep scan ./my-agent
  sudo keysweep scan --root /mnt/image`,
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.rules, "rules", "", "add the rules for in-house tokens in `FILE`")
	cmd.Flags().BoolVar(&flags.all, "all", false, "list every place and gap in the table")
	cmd.Flags().BoolVar(&flags.memory, "memory", false, "")
	cmd.Flags().BoolVar(&flags.deep, "deep", false, "")
	return cmd
}

func (f *scanFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	inv, err := f.loadInventory()
	if err != nil {
		return err
	}
	options, err := f.sweepOptions(paths)
	if err != nil {
		return err
	}
	inv.Guide(&options)
	out, err := f.openOutput(f.rules)
	if err != nil {
		return err
	}
	defer out.discard()
	result, err := f.sweep(cmd.Context(), options)
	if err != nil {
		return err
	}
	report := inventory.Diff(inv, result, inventory.DiffOptions{Now: time.Now(), Agent: f.agent})
	err = out.write(func(w io.Writer) error {
		if f.format == "json" {
			return reports.JSON(w, report)
		}
		return reports.Table(w, report, reports.TableOptions{
			Width: out.width(), Color: out.color(), All: f.all, Command: commandLine(cmd, paths), Privileged: os.Geteuid() == 0,
		})
	})
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return map[inventory.Verdict]outcome{inventory.Clean: exitHolds, inventory.Findings: exitFindings, inventory.Incomplete: exitGaps}[report.Verdict]
}

func (f *scanFlags) sweepOptions(paths []string) (options scan.Options, err error) {
	if slices.Contains(paths, "") {
		return options, errors.New("a path is empty")
	}
	options = scan.Options{Root: f.root, Paths: paths, ProcessTree: f.processTree, OwnFiles: []string{f.dopplerTokenFile}, Memory: f.memory, Deep: f.deep}
	if f.rules != "" {
		if options.Rules, err = inventory.LoadRules(f.rules); err != nil {
			return options, err
		}
	}
	token, err := f.operatorToken()
	if err != nil {
		return options, err
	}
	options.Own = []rules.Value{token}
	options.FingerprintKey, err = f.fingerprintKey()
	options.StateDir = f.stateDir
	return options, err
}

func (f *scanFlags) operatorToken() (rules.Value, error) {
	if f.dopplerTokenFile == "" {
		return rules.NewValue(os.Getenv("DOPPLER_TOKEN")), nil
	}
	file, err := os.Open(f.dopplerTokenFile)
	if err != nil {
		return rules.Value{}, fmt.Errorf("--doppler-token-file: %w", err)
	}
	defer file.Close()
	return readValue(file, "--doppler-token-file")
}

func (f *scanFlags) sweep(ctx context.Context, options scan.Options) (*scan.Result, error) {
	// A signal ends the sweep with a report of what it has.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	progress := newProgressLine(os.Stderr)
	defer progress.erase()
	options.Progress = progress.show
	return scan.Sweep(ctx, options)
}

// commandLine spells the command that would repeat this sweep.
func commandLine(cmd *cobra.Command, paths []string) string {
	var words []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"inventory", "agent", "state-dir", "root", "process-tree", "rules"}, flag.Name) {
			words = append(words, "--"+flag.Name, flag.Value.String())
		}
	})
	for _, name := range paths {
		if strings.HasPrefix(name, "-") {
			name = "./" + name
		}
		words = append(words, name)
	}
	for i, word := range words {
		words[i], _ = syntax.Quote(looks.WithoutRandomRuns(word), syntax.LangBash) // fails only on a zero byte, which no argument has
	}
	line := strings.Join(append([]string{cmd.CommandPath()}, words...), " ")
	if os.Geteuid() == 0 && os.Getenv("SUDO_UID") != "" {
		return "sudo " + line
	}
	return line
}
