package reports

import (
	"fmt"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A signOff says what a signature is for.
type signOff struct {
	Scope, Made, Digest, Files string
}

func signOffOf(f *fleet.Fleet) signOff {
	const named = 12
	var hosts, agents []string
	var limits section
	for _, h := range f.Hosts {
		if hosts = append(hosts, h.Name); h.Report == nil {
			limits.add("not reported", h)
		} else if scope := scopeOf(h.Report); scope != "" {
			limits.add("swept "+scope, h)
		}
	}
	for c := range f.Claims() {
		if c.Agent != "" {
			agents = append(agents, c.Agent)
		}
	}
	agents = distinct(agents)
	scope := sentence(display.Count(len(hosts), "machine") + after(": ", someOf(distinct(hosts), named)))
	if len(agents) > 0 {
		scope += " " + sentence("keys of "+display.Count(len(agents), "agent")+": "+someOf(agents, named))
	}
	some, rest := first(limits.Items, named)
	for _, limit := range some {
		scope += " " + sentence(fmt.Sprintf("%s: %s", limit.Text, someOf(limit.Hosts, linkedMachines)))
	}
	scope += after(" And ", counted(rest, "more limit", ".")) + after(" ", counted(len(f.Audits), "gateway audit", "."))
	digest, files := f.Digest()
	return signOff{scope, when(f.Made), digest, display.Count(files, "report file")}
}
