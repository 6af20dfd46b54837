// Package draft proposes what an inventory should say about a report. Write makes a whole first
// inventory, for a person to finish. Agents, Proposals and Entries give its parts one at a time.
//
// The draft removes nothing that is no agent's, accepts no access, and names no
// address that an agent gave: each of those is left as a comment to decide on.
package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// mark starts each comment that asks for a decision.
const mark = "DECIDE:"

// The comments that ask about the whole inventory. Whoever finds one answered can take it out.
const (
	AskGaps   = "# " + mark + ` some places could not be read, so keys or agents may be missing here. See "keysweep scan".`
	AskAgent  = "# " + mark + ` no agent was recognised. Run "keysweep init --user NAME" with the account that your agent runs as.`
	AskUndo   = "# " + mark + ` who may undo a removal? Add their age or SSH public key, as in "undo_to: [age1...]".`
	AskProbes = "# " + mark + ` each key that moves needs a probe (a test call through the gateway). See "keysweep help inventory".`
)

// A question about one line is a numbered note at the top, so that it is written once.
const (
	NoteStart     = "# Note %d: "
	NoteGoesOn    = "#   "
	NoteReference = mark + " see note %d"
)

// A Draft is the text of an inventory, and what is in it.
type Draft struct {
	Text                    string
	Agents, Keys, Decisions int
}

type writer struct {
	strings.Builder
	report    *inventory.Report
	notes     []string
	decisions int
	moves     bool
}

// Write drafts from a report that was made with no inventory.
func Write(report *inventory.Report) Draft {
	w := &writer{report: report}
	agents := agentsOf(report)
	hostKeys := shareOut(report.Keys, agents)
	if len(agents) > 0 {
		w.line(0, "agents:")
	}
	for _, a := range agents {
		w.agent(a)
	}
	w.hostKeys(hostKeys)
	body := strings.TrimRight(w.String(), "\n") + "\n"
	w.Reset()
	w.header(len(agents))
	return Draft{w.String() + body, len(agents), len(report.Keys), w.decisions}
}

func (w *writer) line(depth int, text string) {
	w.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

// comment escapes its text, so that a line end in a path starts no line of YAML, and a "#" in one no DECIDE comment.
func comment(text string) string {
	return "# " + strings.ReplaceAll(display.Escape(text), "#", `\x23`)
}

// decide returns what ends a line about which there is this question.
func (w *writer) decide(question string) string {
	if question == "" {
		return ""
	}
	if w.decisions++; !slices.Contains(w.notes, question) {
		w.notes = append(w.notes, question)
	}
	return fmt.Sprintf("  # "+NoteReference, slices.Index(w.notes, question)+1)
}

func (w *writer) header(agents int) {
	w.line(0, comment(fmt.Sprintf("Drafted by keysweep from %s on %s.", cmp.Or(w.report.Host, "a sweep"), w.report.Started.Format(time.DateOnly))))
	w.line(0, `# "keysweep triage" goes through the comments marked DECIDE. Or answer each one here, and delete it.`)
	for i, note := range w.notes {
		const width = 108
		w.line(0, fmt.Sprintf(NoteStart, i+1)+strings.Join(display.Wrap(note, width, 0), "\n"+NoteGoesOn))
	}
	w.line(0, "version: 1")
	for i, question := range []string{AskGaps, AskAgent, AskUndo, AskProbes} {
		if []bool{len(w.report.Gaps) > 0, agents == 0, agents > 0, w.moves}[i] {
			w.decisions++
			w.line(0, question)
		}
	}
}

func (w *writer) agent(a *agent) {
	for _, seen := range a.seen {
		w.line(1, comment(Describe(seen)))
	}
	w.line(1, "- "+strings.Join(a.public().Fields(), "\n    "))
	if project, config, ok := a.dopplerScope(); ok {
		w.line(2, "doppler: "+DopplerFields(project, config)+w.decide(DopplerQuestion))
	}
	w.access(a)
	entries := entriesOf(a.keys, a.propose)
	if len(entries) > 0 {
		w.line(2, "keys:")
	}
	for _, e := range entries {
		w.moves = w.moves || e.action == move
		w.line(3, "- "+e.written()+w.decide(e.question))
	}
	w.line(0, "")
}

func (w *writer) access(a *agent) {
	var items []string
	for _, row := range w.report.Access {
		item := AcceptanceOf(row).Proposed()
		if row.User != a.user || slices.Contains(items, item) {
			continue
		}
		if items = append(items, item); len(items) == 1 {
			w.line(2, "accept:")
		}
		w.line(3, "# - "+item+"  "+comment(row.Detail)+
			w.decide("the agent has this access without needing any key. Remove it from the machine, or accept it by uncommenting its line and giving a reason."))
	}
}

// written says where the key is, unless "in" does.
func (e *entry) written() string {
	fields := e.fields()
	if strings.HasPrefix(fields[len(fields)-1], "in: ") {
		return yamledit.Fields(fields...)
	}
	places := e.places()
	if len(places) > 1 {
		places[0] += fmt.Sprintf(" and %d more", len(places)-1)
	}
	return yamledit.Fields(fields...) + "  " + comment("in "+places[0])
}

func (w *writer) hostKeys(rows []inventory.Row) {
	if len(rows) == 0 {
		return
	}
	w.line(0, "# These keys belong to no agent. Each is reported as unexpected until you uncomment its line or remove the key.")
	w.line(0, "keys:")
	for _, e := range entriesOf(rows, proposeForHost) {
		w.line(1, "# - "+e.written()+w.decide(e.question))
	}
}
