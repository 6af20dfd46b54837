package inventory

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"time"
)

//go:embed schema.json
var jsonSchema string

// JSONSchema returns the format's JSON Schema. Load takes more spellings, and checks more.
func JSONSchema() string { return jsonSchema }

// Review is Load for an inventory that is not to be acted on, so it does not
// mind who can write it. It also returns what is open: what has expired by now,
// and each comment of a draft that asks for a decision.
func Review(path string, now time.Time) (loaded *Inventory, open []string, err error) {
	l := loader{trust: func(string) error { return nil }}
	if loaded, err = l.load(path); err != nil {
		return nil, nil, err
	}
	inv := &loaded.parsed
	// The comments are not quoted, as a key may have been pasted there.
	for _, file := range slices.Sorted(maps.Keys(inv.undecided)) {
		for _, line := range inv.undecided[file] {
			open = append(open, fmt.Sprintf("%s: still marked DECIDE", position{file: file, line: line}))
		}
	}
	expired := func(at position, expires date, what string) {
		if expires.passed(now) {
			open = append(open, fmt.Sprintf("%s: %s expired on %s", at.of("expires"), what, expires))
		}
	}
	for _, e := range inv.entries() {
		expired(e.position, e.Expires, "key "+shown(e.Name))
	}
	for _, a := range inv.Agents {
		for _, item := range a.Accept {
			expired(item.position, item.Expires, `the "accept" item for `+item.Kind)
		}
	}
	for _, i := range inv.Ignore {
		expired(i.position, i.Expires, `an item of "ignore"`)
	}
	return loaded, open, nil
}
