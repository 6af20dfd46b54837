package reports

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A Fleet is the reports of one machine or of many, merged.
type Fleet struct {
	merged *fleet.Fleet
	// lone is set if it is to be shown as that one machine's report.
	lone *inventory.Report
}

func fleetOf(report *inventory.Report) *Fleet { return &Fleet{fleet.Of(report), report} }

// LoadOptions say what saved reports are held to.
type LoadOptions struct {
	// Hosts are those that must have a report, and MaxAge, unless zero, how old that may be at Now, which is the present if it is zero.
	Hosts  []string
	MaxAge time.Duration
	Now    time.Time
	// Since has earlier reports to compare with.
	Since []string
}

// Load merges saved JSON reports. A folder stands for its .json files. A
// damaged one among others is no error: it keeps the verdict from being clean.
func Load(paths []string, options LoadOptions) (*Fleet, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	var earlier *fleet.Saved
	if len(options.Since) > 0 { // first, as reading a merged report takes the most memory
		var err error
		if earlier, err = load(options.Since, false); err != nil {
			return nil, fmt.Errorf("the earlier reports: %w", err)
		}
	}
	saved, err := load(paths, len(options.Hosts) > 0)
	if err != nil {
		return nil, err
	}
	f := &Fleet{merged: fleet.Merge(saved, fleet.Expectations{Hosts: options.Hosts, MaxAge: options.MaxAge, Now: options.Now})}
	if earlier != nil && f.merged.Compare(fleet.Merge(earlier, fleet.Expectations{Now: options.Now})) == 0 {
		return nil, incomparable(f.merged.Changes)
	}
	if saved.Lone && len(options.Hosts) == 0 && options.MaxAge == 0 {
		host := f.merged.Hosts[0]
		f.lone, host.Report.Verdict = host.Report, host.Verdict
		for _, problem := range host.Problems {
			if note := sentence(problem); !slices.Contains(f.lone.Notes, note) {
				f.lone.Notes = append(f.lone.Notes, note)
			}
		}
	}
	return f, nil
}

func load(paths []string, mayBeEmpty bool) (*fleet.Saved, error) {
	saved, err := fleet.Load(paths)
	if err == nil && saved.Empty() && !mayBeEmpty {
		err = errors.Join(damageOf(saved.Damaged), errors.New("there is no report to read"))
	}
	return saved, err
}

func incomparable(changes *fleet.Changes) error {
	err := errors.New("no machine can be compared with the earlier reports")
	some, _ := first(changes.Uncompared, listedGaps)
	for _, left := range some {
		err = errors.Join(err, fmt.Errorf("%q: %s", left.Host, left.Reason))
	}
	return err
}

// Verdict is the worst of the machines'.
func (f *Fleet) Verdict() inventory.Verdict { return f.merged.Verdict }

// Damage names each file that could not be read as a report. It is nil if there is none.
func (f *Fleet) Damage() error { return damageOf(f.merged.Damaged) }

func damageOf(files []fleet.Damage) error {
	var errs []error
	for _, damage := range files {
		errs = append(errs, fmt.Errorf("%q cannot be read as a report: %s", damage.File, damage.Reason))
	}
	return errors.Join(errs...)
}

// Write writes the fleet in one of the Formats. Of the options, All is for Markdown too.
func (f *Fleet) Write(w io.Writer, format string, options TableOptions) error {
	switch format {
	case "table":
		if f.lone == nil {
			return (&page{TableOptions: options, today: f.merged.Made}).fleetTable(w, f.merged)
		}
		return (&page{TableOptions: options, report: f.lone, rows: f.lone.Keys, today: f.merged.Made}).table(w, changeSections(f.merged))
	case "json":
		if f.lone == nil {
			return f.merged.WriteJSON(w)
		}
		return display.JSON(w, struct {
			*inventory.Report
			Changes *fleet.Changes `json:"changes,omitempty"`
		}{f.lone, f.merged.Changes})
	case "markdown":
		return writeMarkdown(w, f.merged, options.All)
	case "csv":
		return writeCSV(w, f.merged)
	case "sarif":
		return writeSARIF(w, f.merged)
	case "html":
		return writeHTML(w, f.merged)
	}
	return fmt.Errorf("there is no format %q", format)
}

// ReadHostList reads a file for LoadOptions.Hosts: one name a line, with comments after "#".
func ReadHostList(file string) ([]string, error) { return fleet.ReadHostList(file) }

// Files lists the files that Load would read for paths, so that a caller can avoid writing over one.
func Files(paths []string) ([]string, error) { return fleet.Files(paths) }
