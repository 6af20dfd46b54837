package amend

import (
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

// This file has the changes to all that is no key.

// ReasonToFill stands for the reason in a command that keysweep prints.
const ReasonToFill = "WHY"

func (e *Editor) checkReason(reason string) {
	if reason == ReasonToFill {
		e.fail("give your own reason in place of %s", ReasonToFill)
	} else if strings.Contains(display.MaskPath(reason), secret.Redacted) {
		e.fail("the reason seems to contain a key's value; say only why")
	}
}

// AddAgent declares an agent.
func (e *Editor) AddAgent(a draft.Agent) {
	e.fileFor(a.Name).add("agents", strings.Join(a.Fields(), "\n"))
}

// SetOfAgent gives an agent's field a value, which is one line of YAML.
func (e *Editor) SetOfAgent(agent, field, value string) { e.agent(agent).set(field, value) }

// SetGateway gives the gateway its address.
func (e *Editor) SetGateway(url string) {
	top := e.top("gateway")
	if gateway := top.path.To("gateway"); top.file().HasFields(gateway) {
		place{e, top.name, gateway}.setText("url", url)
	} else {
		top.set("gateway", yamledit.Fields(yamledit.Optional("url", url)...))
	}
}

// AddUndoKey lets the holder of a public key undo a run.
func (e *Editor) AddUndoKey(key string) { e.top("undo_to").add("undo_to", yamledit.Scalar(key)) }

// A Probe calls a tool, and expects a text. Arguments are each written as "name: value".
type Probe struct {
	Name, Tool, Contains string
	Arguments            []string
}

// AddProbe gives an agent a probe.
func (e *Editor) AddProbe(agent string, p Probe) {
	fields := []string{"name: " + yamledit.Scalar(p.Name), "tool: " + yamledit.Scalar(p.Tool)}
	if len(p.Arguments) > 0 {
		fields = append(fields, "arguments: "+yamledit.Fields(p.Arguments...))
	}
	e.agent(agent).add("probes", yamledit.Fields(append(fields, "expect: "+yamledit.Fields("contains: "+yamledit.Scalar(p.Contains)))...))
}

// A Grant says why something is allowed, and the last day on which it is, if there is one.
type Grant struct{ Reason, Expires string }

// item returns a new item with these fields.
func (g Grant) item(fields ...string) string {
	return yamledit.Fields(slices.Concat(fields, yamledit.Optional("reason", g.Reason), yamledit.Optional("expires", g.Expires))...)
}

// renew is for an item that is about the same thing, so that a script can run twice.
func (g Grant) renew(item place) {
	item.setText("reason", g.Reason)
	// A new reason must not make a grant last for ever.
	last, _ := declared.ParseDate(item.text("expires")) // the inventory has loaded
	if item.setText("expires", g.Expires); g.Expires == "" && last < time.Now().UTC().Format(time.DateOnly) {
		item.remove("expires")
	}
}

// An Ignored says what an item of "ignore" is about. Path is a glob.
type Ignored struct{ Fingerprint, Path, Unit, Only string }

// Ignore adds items to "ignore".
func (e *Editor) Ignore(g Grant, wanted ...Ignored) {
	e.checkReason(g.Reason)
	present := map[Ignored]place{}
	for _, item := range e.all("ignore") {
		present[Ignored{strings.ToLower(item.text("fingerprint")), item.text("path"), item.text("unit"), strings.ToLower(item.text("only"))}] = item
	}
	var items, settled []string
	for _, what := range wanted {
		if present[what].found() {
			g.renew(present[what])
		} else {
			items = append(items, g.item(slices.Concat(yamledit.Optional("fingerprint", what.Fingerprint),
				yamledit.Optional("path", what.Path), yamledit.Optional("unit", what.Unit), yamledit.Optional("only", what.Only))...))
		}
		if what.Fingerprint != "" && what.Path+what.Unit == "" {
			settled = append(settled, what.Fingerprint)
		}
	}
	if len(items) > 0 {
		e.top("ignore").add("ignore", items...)
	}
	e.dropProposals(settled)
}

// Accept adds an item to an agent's "accept".
func (e *Editor) Accept(agent string, what draft.Acceptance, g Grant) {
	e.checkReason(g.Reason)
	items := e.agent(agent).items("accept")
	if at := slices.IndexFunc(items, func(item place) bool {
		return strings.EqualFold(item.text("kind"), what.Kind) && item.text("path") == what.Path && slices.Equal(item.texts("programs"), what.Programs) &&
			item.text("server") == what.Server && item.text("target") == what.Target
	}); at >= 0 {
		g.renew(items[at])
	} else {
		e.agent(agent).add("accept", g.item(what.Fields()...))
	}
	e.settleWhere(func(m Mark) bool { return m.Agent == agent && m.proposes(what.Proposed()) })
}
