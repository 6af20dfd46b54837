package fleet

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
)

// An Audit is a saved result of "gateway audit".
type Audit struct {
	*logaudit.Result
	// Stale says that it is older than a machine's report may be.
	Stale bool
}

// Worst is the worst of what it says, what it lists and its age.
func (a Audit) Worst() inventory.Verdict {
	if len(a.Findings) > 0 {
		return inventory.Findings
	} else if len(a.Gaps) > 0 || a.Stale {
		return worse(a.Verdict, inventory.Incomplete)
	}
	return a.Verdict
}

func decodeAudit(data []byte) (*Saved, error) {
	var result logaudit.Result
	if json.Unmarshal(data, &result) != nil {
		return nil, errWrongType
	}
	return &Saved{audits: []*logaudit.Result{&result}}, checkAudit(&result)
}

func checkAudit(a *logaudit.Result) error {
	if a == nil || rank(a.Verdict) < 0 || a.Started.IsZero() || a.Findings == nil || a.Gaps == nil {
		return errors.New(`a gateway audit lacks its "verdict", "started", "findings" or "gaps"`)
	}
	return nil
}

// addAudits keeps every distinct one, the latest first: each has read another stretch of the logs.
func (f *Fleet) addAudits(results []*logaudit.Result) {
	for _, result := range results {
		if !slices.ContainsFunc(f.Audits, func(known Audit) bool { return reflect.DeepEqual(known.Result, result) }) {
			age := f.Made.Sub(result.Started)
			audit := Audit{result, f.MaxAge != 0 && (age > f.MaxAge || age < -clockSkew)}
			f.Audits, f.Verdict = append(f.Audits, audit), worse(f.Verdict, audit.Worst())
		}
	}
	slices.SortStableFunc(f.Audits, func(a, b Audit) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.Host, b.Host)) })
}
