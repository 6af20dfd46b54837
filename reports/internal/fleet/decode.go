package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
)

// A document has the fields of a report and those of a merged one, so that one pass reads either.
type document struct {
	inventory.Report
	Keys []struct {
		inventory.Row
		Rows []hostRow `json:"rows"`
	} `json:"keys"`
	Hosts         []savedHost        `json:"hosts"`
	MaxAgeSeconds float64            `json:"max_age_seconds"`
	Damaged       []Damage           `json:"damaged"`
	Superseded    []Superseded       `json:"superseded"`
	Audits        []*logaudit.Result `json:"gateway_audits"`
}

var errWrongType = errors.New("a field has the wrong type, or a date is in another form")

// decode never quotes the file: one that is no report may be a login.
func decode(data []byte, file string) (*Saved, error) {
	var d document
	err := json.Unmarshal(data, &d)
	family, _, _ := strings.Cut(d.Schema, "/")
	switch syntax, _ := errors.AsType[*json.SyntaxError](err); {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("it is empty")
	case syntax != nil && syntax.Offset >= int64(len(data)):
		return nil, errors.New("it is cut short")
	case syntax != nil:
		return nil, fmt.Errorf("it is not one JSON document, from line %d on; reports are saved with --format json", 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
	case d.Schema == logaudit.Schema:
		return decodeAudit(data)
	case family != "keysweep.report" && family != "keysweep.fleet" && family != "keysweep.gateway-audit":
		return nil, errors.New("it is JSON, and no report of keysweep's")
	case d.Schema != inventory.Schema && d.Schema != Schema:
		return nil, errors.New("it was written by a newer keysweep; upgrade keysweep")
	case err != nil:
		return nil, errWrongType
	case d.Keys == nil:
		return nil, errors.New(`it lacks its "keys"`)
	case d.Schema == Schema:
		return d.merged()
	}
	report := d.Report
	report.Keys = make([]inventory.Row, len(d.Keys))
	for i := range d.Keys {
		report.Keys[i] = d.Keys[i].Row
	}
	if err := complete(&report); err != nil {
		return nil, err
	}
	return &Saved{Lone: true, hosts: []*Host{newHost(&report, file)}}, nil
}

// merged takes a merged report apart again.
func (d *document) merged() (*Saved, error) {
	if d.Hosts == nil || d.Damaged == nil {
		return nil, errors.New(`it lacks its "hosts" or "damaged"`)
	}
	for _, audit := range d.Audits {
		if err := checkAudit(audit); err != nil {
			return nil, err
		}
	}
	saved := &Saved{Damaged: d.Damaged, audits: d.Audits, superseded: d.Superseded, maxAge: time.Duration(d.MaxAgeSeconds * float64(time.Second))}
	reports := map[string]*inventory.Report{}
	for _, h := range d.Hosts {
		if h.Report == nil {
			saved.missing = append(saved.missing, h.Name)
		} else {
			reports[h.Name], h.Report.Report.Keys = &h.Report.Report, []inventory.Row{}
		}
	}
	for i, key := range d.Keys {
		for _, row := range key.Rows {
			if reports[row.Host] == nil || row.Row == nil {
				return nil, errors.New("a key is on a host that it does not list")
			}
			reports[row.Host].Keys = append(reports[row.Host].Keys, *row.Row)
		}
		d.Keys[i].Rows = nil
	}
	for _, h := range d.Hosts {
		if h.Report != nil {
			if err := complete(&h.Report.Report); err != nil {
				return nil, err
			}
			saved.hosts = append(saved.hosts, newHost(&h.Report.Report, h.File))
		}
	}
	return saved, nil
}

// complete refuses a report that lacks what a verdict rests on, and puts its worst rows first.
func complete(r *inventory.Report) error {
	for _, field := range []struct {
		name    string
		lacking bool
	}{
		{"verdict", rank(r.Verdict) < 0}, {"started", r.Started.IsZero()}, {"key_id", r.KeyID == ""}, {"gaps", r.Gaps == nil},
		{"status", slices.ContainsFunc(r.Keys, func(row inventory.Row) bool { return row.Status == "" })},
	} {
		if field.lacking {
			return fmt.Errorf("its %q is missing or not valid", field.name)
		}
	}
	for i := range r.Keys {
		r.Keys[i].Claims = r.Keys[i].AllClaims()
	}
	slices.SortStableFunc(r.Keys, func(a, b inventory.Row) int { return a.Status.Compare(b.Status) })
	return nil
}
