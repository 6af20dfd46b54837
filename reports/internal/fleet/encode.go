package fleet

import (
	"io"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// Schema names the version of a merged report's JSON form.
const Schema = "keysweep.fleet/1"

type savedHost struct {
	Name     string            `json:"host"`
	Verdict  inventory.Verdict `json:"verdict"`
	State    State             `json:"state"`
	Unlisted bool              `json:"unlisted,omitempty"`
	Problems []string          `json:"problems"`
	File     string            `json:"file,omitempty"`
	Report   *keyless          `json:"report,omitempty"`
}

// keyless hides a report's rows, which stand under the merged keys.
type keyless struct {
	inventory.Report
	Keys *struct{} `json:"keys,omitempty"`
}

type savedKey struct {
	KeyID       string           `json:"key_id"`
	Fingerprint string           `json:"fingerprint"`
	Name        string           `json:"name"`
	Kind        string           `json:"kind"`
	Status      inventory.Status `json:"status"`
	Action      string           `json:"action"`
	Agents      []string         `json:"agents"`
	Hosts       []string         `json:"hosts"`
	Revoked     *Refusal         `json:"revoked,omitempty"`
	Rows        []hostRow        `json:"rows"`
}

type hostRow struct {
	Host string `json:"host"`
	*inventory.Row
}

// WriteJSON writes a host or a key a line, so that no more than that is held twice.
func (f *Fleet) WriteJSON(w io.Writer) error {
	out := display.NewJSONStream(w)
	out.Open("", '{')
	out.Put("schema", Schema)
	out.Put("verdict", f.Verdict)
	out.Put("made", f.Made)
	if f.MaxAge != 0 {
		out.Put("max_age_seconds", f.MaxAge.Seconds())
	}
	out.Put("key_ids", list(f.KeyIDs))
	out.Put("damaged", list(f.Damaged))
	out.Put("superseded", list(f.Superseded))
	out.Open("hosts", '[')
	for _, h := range f.Hosts {
		saved := savedHost{h.Name, h.Verdict, h.State, h.Unlisted, list(h.Problems), h.File, nil}
		if h.Report != nil {
			saved.Report = &keyless{Report: *h.Report}
		}
		out.Put("", saved)
	}
	out.Close()
	out.Open("keys", '[')
	for _, k := range f.Keys {
		saved := savedKey{k.KeyID, k.Fingerprint, k.Name, k.Kind, k.Status, k.Action, k.Agents(), k.Hosts(), k.Refusal(), nil}
		for _, h := range k.Holdings {
			saved.Rows = append(saved.Rows, hostRow{h.Host.Name, h.Row})
		}
		out.Put("", saved)
	}
	out.Close()
	if len(f.Audits) > 0 {
		out.Open("gateway_audits", '[')
		for _, audit := range f.Audits {
			out.Put("", audit.Result)
		}
		out.Close()
	}
	if f.Changes != nil {
		out.Put("changes", f.Changes)
	}
	return out.Finish()
}

// list keeps an empty list from being written as null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
