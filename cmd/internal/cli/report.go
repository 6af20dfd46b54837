package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/reports"
)

type reportFlags struct {
	*sharedFlags
	hosts, maxAge string
	since         []string
	all           bool
}

func newReportCommand(shared *sharedFlags) *cobra.Command {
	f := &reportFlags{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Convert, merge or compare saved reports",
		Long: `Read reports that were saved with --format json, and merge them into one report with
a row for each key across all machines. Use it to convert a report to another
format, to review a fleet, or with --since to see what has changed.

Give a folder to read all of its .json files, or "-" to read standard input. The
JSON of "keysweep gateway audit" can be among the files. Nothing is swept.
The exit codes are the same as for "keysweep scan".`,
		Example: `  keysweep report agent-01.json --format html -o agent-01.html
  keysweep report today.json --since last-week.json
  keysweep report reports/ --hosts hosts.txt --max-age 24h`,
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.hosts, "hosts", "", "read the expected host names from `FILE`, one per line; a host with no report counts as incomplete")
	cmd.Flags().StringVar(&f.maxAge, "max-age", "", "count a host as incomplete if its report is older than `TIME`, such as 24h or 7d")
	cmd.Flags().StringArrayVar(&f.since, "since", nil, "show which keys are new, gone or back since the earlier reports in `OLD`, a file or folder; can be repeated")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every key, place and gap instead of shortening the table or Markdown output")
	return cmd
}

func (f *reportFlags) options(cmd *cobra.Command, paths []string) (options reports.LoadOptions, err error) {
	if err := f.checkFlags(cmd); err != nil {
		return options, err
	}
	for _, name := range []string{"inventory", "agent", "root", "process-tree"} {
		if cmd.Flag(name).Changed {
			return options, withHint(fmt.Errorf("report does not take --%s", name), "report only reads saved reports; give that flag to the scan or verify that makes them")
		}
	}
	if len(paths) == 0 {
		return options, withHint(errors.New("report needs a saved report, or a folder of them"), `save one with "keysweep scan --format json -o FILE"`)
	}
	options = reports.LoadOptions{Since: f.since, Now: time.Now()}
	if f.maxAge != "" {
		if options.MaxAge, err = declared.ParseDuration(f.maxAge); err != nil {
			return options, fmt.Errorf("--max-age %w", err)
		}
	}
	if f.hosts != "" {
		if options.Hosts, err = reports.ReadHostList(f.hosts); err != nil {
			return options, fmt.Errorf("--hosts: %w", err)
		}
	}
	return options, nil
}

// mergeGCPercent keeps the heap near what the reports take, which is most of it and stays to the end.
const mergeGCPercent = 40

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	options, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	inputs, err := reports.Files(slices.Concat(paths, f.since))
	if err != nil {
		return err
	}
	_ = f.settleStateDir() // only so that its files are not overwritten
	out, err := f.openOutput(append(inputs, f.hosts)...)
	if err != nil {
		return err
	}
	defer out.discard()
	mostGCPercent.Store(mergeGCPercent)
	merged, err := reports.Load(paths, options)
	if err != nil {
		return err
	}
	warn(merged.Damage())
	return exitFor(merged.Verdict(), out.write(func(w io.Writer) error {
		return merged.Write(w, f.format, reports.TableOptions{Width: out.width(), Color: out.color(), All: f.all, Privileged: true})
	}))
}
