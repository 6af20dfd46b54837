package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
	"github.com/keysweep/keysweep/scan"
)

// A section is a list under a title, in which what many machines have in common stands once.
type section struct {
	Title string
	Items []*item
	known map[string]*item
}

type item struct {
	Text  string
	Hosts []string
	// key is the page's address of the key that it is about, if any.
	key string
	// everywhere says that no machine with a report lacks it.
	everywhere bool
}

func (s *section) add(text string, host *fleet.Host) {
	if s.known[text] == nil {
		if s.known == nil {
			s.known = map[string]*item{}
		}
		s.known[text] = &item{Text: text}
		s.Items = append(s.Items, s.known[text])
	}
	if it := s.known[text]; host != nil && (len(it.Hosts) == 0 || it.Hosts[len(it.Hosts)-1] != host.Name) {
		it.Hosts = append(it.Hosts, host.Name)
	}
}

// line names at most limit machines.
func (it *item) line(limit int) string {
	if len(it.Hosts) == 0 {
		return it.Text
	} else if it.everywhere {
		return fmt.Sprintf("%s (on all %d machines that reported)", it.Text, len(it.Hosts))
	}
	return it.Text + " (" + onMachines(it.Hosts, limit) + ")"
}

// tidy drops the empty sections, and the machines where there is but one. A long section starts with some lines of each machine.
func tidy(f *fleet.Fleet, sections ...*section) (kept []section) {
	reported := len(f.Reports())
	for _, s := range sections {
		shown, rest := inTurns(s.Items, listedItems, func(it *item) string { return cmp.Or(it.Hosts...) })
		s.Items = slices.Concat(shown, rest)
		for _, it := range s.Items {
			if it.everywhere = reported > 2 && len(it.Hosts) == reported; !isMany(f) {
				it.Hosts = nil
			}
		}
		if len(s.Items) > 0 {
			kept = append(kept, *s)
		}
	}
	return kept
}

var changeTitles = map[string]string{fleet.Back: "Back", fleet.New: "New", fleet.Changed: "Changed", fleet.Unseen: "Not found, but not confirmed gone,", fleet.Gone: "Gone"}

// totalsOf is for a fleet that has Changes.
func totalsOf(f *fleet.Fleet) string {
	t, left := f.Changes.Totals, counted(len(f.Changes.Uncompared), "machine", " not compared.")
	if f.Changes.Since.IsZero() && t == (fleet.Totals{}) {
		return joined(" ", "No new report, so no change can be told.", left)
	}
	text := fmt.Sprintf("Keys: %d new, %d back, %d resolved, %d unchanged", t.New, t.Back, t.Resolved, t.Unchanged)
	if t.Other > 0 {
		text += fmt.Sprintf(", %d changed otherwise or not confirmed gone", t.Other)
	}
	return joined(" ", text+".", left)
}

func changeSections(f *fleet.Fleet) []section {
	if f.Changes == nil {
		return nil
	}
	since, uncompared := after(" since ", when(f.Changes.Since)), &section{Title: "Not compared"}
	var sections []*section
	for _, way := range fleet.ChangeKinds {
		s := &section{Title: changeTitles[way] + since}
		for _, c := range f.Changes.Of(way) {
			// In Markdown, a name and then a bare fingerprint would be swept as a name and its secret.
			key := joined(", ", cmp.Or(c.Name, c.Kind), after("fingerprint ", fingerprintOf(f, c.Fingerprint, c.KeyID)), after("of ", c.Agent))
			s.Items = append(s.Items, &item{key: addressOf(f, c.Fingerprint, c.KeyID, c.Agent, c.Name), Hosts: c.Hosts, Text: key + ": " + joined("; ", joined(", ", after("was ", string(c.Was)), after("now ", string(c.Status))), c.Why)})
		}
		sections = append(sections, s)
	}
	sections = slices.Insert(sections, 0, &section{Title: "Changes" + after(" since ", when(f.Changes.Since)), Items: []*item{{Text: totalsOf(f)}}})
	for _, left := range f.Changes.Uncompared {
		uncompared.add(left.Host+": "+left.Reason, nil)
	}
	return tidy(f, append(sections, uncompared)...)
}

// keptSections have each reason once, whichever value each machine has for it.
func keptSections(f *fleet.Fleet) []section {
	kept := &section{Title: "Kept keys, and why"}
	for c := range f.Claims() {
		if c.Action == declared.Keep {
			text := fmt.Sprintf("%s keeps %s: %s", agentOf(c.Row), c.Name, joined("; ", reasonOf(c), reviewOf(c, f.Made)))
			if c.Status != inventory.Expected {
				text += "; but it is " + string(c.Status)
			}
			kept.add(text, c.Host)
		}
	}
	for _, it := range kept.Items {
		it.Hosts = distinct(it.Hosts)
	}
	slices.SortFunc(kept.Items, func(a, b *item) int { return strings.Compare(a.Text, b.Text) })
	accepted := &section{Title: "Access that is accepted, and why"}
	for _, h := range f.Reports() {
		for _, a := range h.Report.Access {
			if a.Accepted {
				accepted.add(summarizeAccess(a), h)
			}
		}
	}
	return tidy(f, kept, accepted)
}

// borrowedSections are for the formats that list a value only under the agents that have a claim on it.
func borrowedSections(f *fleet.Fleet) []section {
	s := &section{Title: "Keys that an agent can read, and that are not listed as its own"}
	for name, c := range borrowed(f) {
		s.add(fmt.Sprintf("%s can read %s (%s)", name, cmp.Or(c.Name, c.Kind), joined(", ", string(c.Status), after("listed under ", agentOf(c.Row)))), c.Host)
	}
	for _, it := range s.Items {
		it.Hosts = distinct(it.Hosts)
	}
	return tidy(f, s)
}

// agentSections say who is there, and what they can do besides using keys.
func agentSections(f *fleet.Fleet) []section {
	undeclared, agents, probes := &section{Title: "Undeclared agents"}, &section{Title: "Agents"}, &section{Title: "Gateway probes"}
	open, accepted := &section{Title: "Access without a key"}, &section{Title: "Access that is accepted"}
	for _, h := range f.Reports() {
		for _, a := range h.Report.Agents {
			if a.Declared || h.Report.Inventory == "" {
				agents.add(summarizeAgent(a), h)
			} else {
				undeclared.add(summarizeAgent(a), h)
			}
		}
		for _, a := range h.Report.Access {
			if a.Accepted {
				accepted.add(summarizeAccess(a), h)
			} else {
				open.add(summarizeAccess(a), h)
			}
		}
		for _, probe := range h.Report.Probes {
			probes.add(summarizeProbe(probe), h)
		}
	}
	return tidy(f, undeclared, open, probes, agents, accepted)
}

// summarizeAgent has no process id, which would differ on each machine.
func summarizeAgent(a scan.Agent) string {
	var servers []string
	for _, server := range a.Servers {
		servers = append(servers, describeServer(server))
	}
	who := joined(", ", runtimeOf(a), after("user ", a.User), a.Unit, map[bool]string{true: "running"}[len(a.PIDs) > 0])
	asks := map[bool]string{true: "runs tools without asking" + after(": ", a.PromptsOffBy)}[a.PromptsOff]
	return joined(": ", a.Name, joined("; ", who, asks, after("talks directly to ", someOf(servers, listedGaps))))
}

func summarizeAccess(a inventory.Access) string {
	where := strings.TrimSuffix(fmt.Sprintf("%s:%d", a.Path, a.Line), ":0")
	return joined("; ", fmt.Sprintf("%s, for %s: %s", a.Kind, cmp.Or(a.Agent, "user "+a.User), a.Detail), strings.TrimSuffix(after("in ", where), "in /"),
		after("reason: ", a.Reason), after("review by ", a.Expires))
}

func summarizeProbe(probe inventory.Probe) string {
	name := probe.Name + map[bool]string{true: " (no identity)"}[probe.Anonymous]
	return fmt.Sprintf("%s: %s, for %s%s", probe.Result, name, probe.Agent, after(": ", probe.Cause))
}

// coverageSections say what the verdict does not speak for.
func coverageSections(f *fleet.Fleet) []section {
	unheard := &section{Title: "Reports that are missing, stale or damaged"}
	for _, damage := range f.Damaged {
		unheard.add("damaged: "+damage.File+": "+damage.Reason, nil)
	}
	for _, h := range f.Hosts {
		if h.State != fleet.Current {
			unheard.add(string(h.State)+": "+h.Name+": "+strings.Join(h.Problems, "; "), nil)
		}
	}
	return append(tidy(f, unheard), sweepSections(f)...)
}

// sweepSections say what the reports themselves do not speak for.
func sweepSections(f *fleet.Fleet) []section {
	gaps, ignored := &section{Title: "Gaps (what could not be read)"}, &section{Title: "Ignored"}
	scope, notes := &section{Title: "Left out of the sweep"}, &section{Title: "Notes"}
	for _, h := range f.Reports() {
		r := h.Report
		for _, gap := range r.Gaps {
			gaps.add(describeGap(gap), h)
		}
		for _, item := range r.Ignored {
			ignored.add(describeIgnored(item), h)
		}
		for _, what := range leftOutOf(r) {
			scope.add(what, h)
		}
		if advice := gapAdvice(r.Gaps); advice != "" {
			notes.add(advice, h)
		}
		for _, note := range r.Notes {
			notes.add(note, h)
		}
	}
	for _, old := range f.Superseded {
		notes.add(fmt.Sprintf("%s (%s, %s) was not used, because %s has a later report.", old.File, when(old.Started), old.Verdict, old.Host), nil)
	}
	return tidy(f, fingerprintKeys(f), gaps, ignored, scope, notes)
}

func fingerprintKeys(f *fleet.Fleet) *section {
	s := &section{Title: "Different fingerprint keys (a key that is in more than one of these groups has a row for each)"}
	if len(f.KeyIDs) > 1 {
		for _, h := range f.Reports() {
			s.add("key "+h.Report.KeyID, h)
		}
	}
	return s
}

// caveatOf is for the top of a document, and empty if there is none.
func caveatOf(f *fleet.Fleet) string {
	var keys, replaced string
	if len(f.KeyIDs) > 1 {
		keys = "The reports were made with " + display.Count(len(f.KeyIDs), "different fingerprint key") + ", so keys are compared only among machines that share a fingerprint key."
	}
	// Two machines with one name look the same as one that has been cleaned.
	if hosts := replacedFindings(f); len(hosts) > 0 {
		replaced = "A report with findings was replaced by a later one with the same host name, for " + display.Count(len(hosts), "machine") + "; the notes say which."
	}
	return joined(" ", keys, replaced)
}

func replacedFindings(f *fleet.Fleet) (hosts []string) {
	for _, old := range f.Superseded {
		if old.Verdict == inventory.Findings {
			hosts = append(hosts, old.Host)
		}
	}
	return distinct(hosts)
}
