package audit

import (
	"slices"
	"time"
)

// An Act is one command of one run, as it concerns the keys that its steps were about.
type Act struct {
	// Sequence and Time are those of the decision that allowed it.
	Sequence                          int
	Time                              time.Time
	Run, Command, Operator, Requester string
	Approvers                         []string
	// Result is how it last ended, and empty if it was cut short.
	Result string
}

// Acts returns what has been done about each fingerprint, oldest first.
func (l *Log) Acts() map[string][]*Act {
	type subject struct{ run, command, plan string }
	byKey, allowed := map[string][]*Act{}, map[subject]*Act{}
	for _, r := range l.Records {
		about := subject{r.Run, r.Command, ""}
		if r.Command == "finalize" { // each plan to finalize has its own approvers
			about.plan = r.Plan
		}
		switch act := allowed[about]; {
		case r.Type == Decision && r.Result == Allowed && act == nil:
			allowed[about] = &Act{Sequence: r.Sequence, Time: r.Time, Run: r.Run, Command: r.Command, Operator: r.Operator, Requester: r.Requester, Approvers: r.Approvers}
		case r.Type != Execution || act == nil:
		case r.Step == 0:
			act.Result = r.Result
		default:
			for _, fingerprint := range r.Fingerprints {
				if fingerprint != "" && !slices.Contains(byKey[fingerprint], act) {
					byKey[fingerprint] = append(byKey[fingerprint], act)
				}
			}
		}
	}
	return byKey
}
