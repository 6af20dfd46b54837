package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const listedAccess = 20

func (p *page) agents() {
	agents := p.report.Agents
	if p.FindingsOnly {
		agents = p.report.UndeclaredAgents()
	}
	if len(agents) == 0 {
		return
	}
	p.paragraph("", bold, "AGENTS")
	for _, a := range agents {
		if a.Declared || p.report.Inventory == "" {
			p.paragraph("  ", bold, strings.TrimPrefix(a.Name+": ", ": ")+describeAgent(a))
		} else {
			p.paragraph("  ", red, "undeclared: "+describeAgent(a))
		}
		if where := cmp.Or(a.Dir, strings.Join(a.Paths[:min(len(a.Paths), 1)], "")); where != "" {
			p.paragraph(indent, faint, where)
		}
		if a.PromptsOff {
			p.paragraph(indent, yellow, "runs tools without asking: "+a.PromptsOffBy)
		}
		p.someLines(len(a.Servers), listedPlaces, "more server", func(i int) {
			p.paragraph(indent, plain, "talks directly to "+describeServer(a.Servers[i]))
		})
	}
	p.WriteString("\n")
}

func runtimeOf(a scan.Agent) string {
	if a.Runtime == scan.RuntimeUnknown {
		return "unrecognised runtime"
	}
	return a.Runtime
}

func describeAgent(a scan.Agent) string {
	parts := []string{runtimeOf(a)}
	if a.User != "" {
		parts = append(parts, "user "+a.User)
	}
	parts = append(parts, a.Unit)
	switch {
	case len(a.PIDs) > 1:
		parts = append(parts, fmt.Sprintf("pid %d and %d more", a.PIDs[0], len(a.PIDs)-1))
	case len(a.PIDs) == 1:
		parts = append(parts, fmt.Sprint("pid ", a.PIDs[0]))
	case a.Runtime != scan.RuntimeUnknown:
		parts = append(parts, "not running")
	}
	if a.Supervisor != "" && a.Supervisor != "systemd" {
		parts = append(parts, "under "+a.Supervisor)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func describeServer(s scan.Server) string {
	target := cmp.Or(s.URL, s.Command)
	if target == "" || target == s.Name {
		return s.Name
	}
	return fmt.Sprintf("%s (%s)", s.Name, target)
}

func (p *page) access() {
	rows := slices.DeleteFunc(slices.Clone(p.report.Access), func(a inventory.Access) bool { return a.Accepted && p.FindingsOnly })
	if len(rows) == 0 {
		return
	}
	p.paragraph("", bold, "ACCESS WITHOUT A KEY")
	p.someLines(len(rows), listedAccess, "more row", func(i int) {
		a, style := rows[i], red
		if a.Accepted {
			style = green
		}
		p.paragraph("  ", style, fmt.Sprintf("%s, for %s: %s", a.Kind, cmp.Or(a.Agent, "user "+a.User), a.Detail))
		if a.Path != "/" {
			p.paragraph(indent, plain, strings.TrimSuffix(fmt.Sprintf("%s:%d", a.Path, a.Line), ":0")+strings.TrimSuffix(fmt.Sprint(", as seen by pid ", a.PID), ", as seen by pid 0"))
		}
		switch {
		case a.Accepted:
			p.paragraph(indent, faint, "accepted: "+a.Reason+strings.TrimSuffix("; review by "+a.Expires, "; review by "))
		case a.Pending:
			p.paragraph(indent, faint, `"keysweep revoke" takes it out with its keys.`)
		case a.Expires != "":
			p.paragraph(indent, faint, `Its "accept" item expired on `+a.Expires+".")
		}
		p.settle(func(s Settler) string { return s.ForAccess(a) })
	})
	p.WriteString("\n")
}

// someLines writes the first few of n items, and counts the rest.
func (p *page) someLines(n, limit int, rest string, write func(i int)) {
	shown := p.listed(n, limit)
	for i := range shown {
		write(i)
	}
	if shown < n {
		p.paragraph(indent, faint, "and "+display.Count(n-shown, rest)+allHint(true))
	}
}
