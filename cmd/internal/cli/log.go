package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/text/display"
)

type logFlags struct {
	*sharedFlags
	checkOnly bool
	head      string
}

func newLogCommand(shared *sharedFlags) *cobra.Command {
	f := &logFlags{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "log [RUN]",
		Short: "Show the audit log: who requested, approved and ran each plan",
		Long: `List each request and run in the audit log. Give a run's id to see its decisions
and steps.

Each record includes the hash of the one before it, so tampering can be detected.
The exit code is 1 if a record has been edited, removed or moved.`,
		Example: `  sudo keysweep log
  sudo keysweep log 20261225-101500-042
  sudo keysweep log --check --head "$hash_from_last_time"`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	cmd.Flags().BoolVar(&f.checkOnly, "check", false, "only check that the log is intact, and print the hash of its last record")
	cmd.Flags().StringVar(&f.head, "head", "", "also check that the log still has the record with this `HASH`, saved from an earlier --check")
	return cmd
}

// A logReport is what log prints as JSON.
type logReport struct {
	Schema  string         `json:"schema"`
	Intact  bool           `json:"intact"`
	Head    string         `json:"head"`
	Faults  []audit.Fault  `json:"faults"`
	Entries []*audit.Entry `json:"entries"`
	Records []audit.Record `json:"records"`
}

func (f *logFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	// Else a mistyped folder would pass the check.
	if _, err := os.Stat(f.stateDir); err != nil {
		return stateError(err)
	}
	log, err := audit.Read(f.stateDir)
	if err != nil {
		return err
	}
	if f.head != "" && !log.Has(strings.ToLower(strings.TrimSpace(f.head))) {
		log.Faults = append(log.Faults, audit.Fault{Text: "no record has the hash given with --head, so the log has been truncated or rewritten"})
	}
	report := logReport{"keysweep.log/1", len(log.Faults) == 0, "", log.Faults, log.Entries(), log.Records}
	if n := len(log.Records); n > 0 {
		report.Head = log.Records[n-1].Hash
	}
	if len(args) == 1 {
		report.Entries = slices.DeleteFunc(report.Entries, func(e *audit.Entry) bool { return e.Run != args[0] })
		if report.Records = slices.DeleteFunc(report.Records, func(r audit.Record) bool { return r.Run != args[0] }); len(report.Records) == 0 {
			return fmt.Errorf(`the log has no run %q; "keysweep log" lists the runs`, args[0])
		}
	}
	out, err := f.openOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	if err := out.write(func(w io.Writer) error { return f.print(w, report, len(args) == 1) }); err != nil || report.Intact {
		return err
	}
	return exitCode(exitFindings)
}

func (f *logFlags) print(w io.Writer, report logReport, oneRun bool) error {
	var lines []string
	switch {
	case f.format == "json":
		return display.JSON(w, report)
	case len(report.Records) == 0 && report.Intact:
		lines = []string{"The audit log is empty."}
	case f.checkOnly && report.Intact:
		lines = []string{fmt.Sprintf("The log is intact, with %s. Its head (the hash of the last record) is %s.", display.Count(len(report.Records), "record"), report.Head)}
	case f.checkOnly:
	case oneRun:
		lines = audit.RecordLines(report.Records)
	default:
		lines = audit.EntryLines(report.Entries)
	}
	for _, fault := range report.Faults {
		lines = append(lines, "CHANGED: "+strings.TrimPrefix(fmt.Sprintf("line %d: %s", fault.Line, fault.Text), "line 0: "))
	}
	for i := range lines {
		lines[i] = display.Escape(lines[i]) + "\n"
	}
	_, err := io.WriteString(w, strings.Join(lines, ""))
	return err
}
