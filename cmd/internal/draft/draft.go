// Package draft writes a first inventory from a report, for a person to finish. Start at Write.
//
// The draft removes nothing that is no agent's, accepts no access, and names no
// address that an agent gave: each of those is left as a comment to decide on.
package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// mark starts each comment that asks for a decision.
const mark = "DECIDE:"

// A Draft is the text of an inventory, and what is in it.
type Draft struct {
	Text                    string
	Agents, Keys, Decisions int
}

type writer struct {
	strings.Builder
	report    *inventory.Report
	decisions int
}

// Write drafts from a report that was made with no inventory.
func Write(report *inventory.Report) Draft {
	w := &writer{report: report}
	agents := agentsOf(report.Agents)
	hostKeys := shareOut(report.Keys, agents)
	w.header(len(agents))
	for _, a := range agents {
		w.agent(a)
	}
	w.hostKeys(hostKeys)
	return Draft{w.String(), len(agents), len(report.Keys), w.decisions}
}

func (w *writer) line(depth int, format string, args ...any) {
	w.WriteString(strings.TrimRight(strings.Repeat("  ", depth)+fmt.Sprintf(format, args...), " ") + "\n")
}

// comment escapes its text, so that a line end in a path starts no line of YAML.
func (w *writer) comment(depth int, format string, args ...any) {
	const width = 118
	for _, line := range display.Wrap(display.Escape(fmt.Sprintf(format, args...)), width-2*depth, 2) {
		w.line(depth, "# %s", line)
	}
}

func (w *writer) decide(depth int, format string, args ...any) {
	w.decisions++
	w.comment(depth, mark+" "+format, args...)
}

func (w *writer) header(agents int) {
	w.comment(0, "Drafted by keysweep from %s on %s. Each action is a proposal.", cmp.Or(w.report.Host, "a sweep"), w.report.Started.Format(time.DateOnly))
	w.comment(0, `Answer each %s comment, then delete it. "keysweep inventory check FILE" lists those that are left.`, strings.TrimSuffix(mark, ":"))
	w.line(0, "version: 1\n")
	if gaps := len(w.report.Gaps); gaps > 0 {
		w.decide(0, `the sweep had %s (places that could not be read), so keys or agents may be missing here. See "keysweep scan".`, display.Count(gaps, "gap"))
	}
	if agents == 0 {
		w.decide(0, `no agent was recognised. Run "keysweep init --user NAME" with the Unix account that your agent runs as.`)
		return
	}
	w.decide(0, "uncomment the two lines below. Set the gateway's URL, and the age or SSH public key of whoever may undo a removal. "+
		`If the gateway's own keys are in Doppler, add "doppler: {project: NAME, config: NAME}" beside its URL.`)
	w.line(0, `# gateway: {url: "https://gateway.internal/mcp"}`)
	w.line(0, "# undo_to: [age1...]\n")
	w.line(0, "agents:")
}

func (w *writer) agent(a *agent) {
	for _, seen := range a.seen {
		w.comment(1, "%s", describe(seen))
	}
	w.line(1, "- name: %s", scalar(a.name))
	w.line(2, "user: %s", scalar(a.user))
	if a.unit != "" {
		w.line(2, "unit: %s", scalar(a.unit))
	} else {
		w.line(2, "# restart: [/usr/local/bin/restart-agent]")
	}
	w.line(2, "# owner: its team")
	if project, config, ok := a.dopplerScope(); ok {
		w.decide(2, `the agent's Doppler cache comes from this config. Check that it is the agent's own: "keysweep revoke" deletes keys from it.`)
		w.line(2, "doppler: {project: %s, config: %s}", scalar(project), scalar(config))
	}
	w.access(a)
	entries := entriesOf(a.keys, a.propose)
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.action == move }) {
		w.decide(2, `a key with "action: move" is removed only after a probe (a test call) shows that the gateway reaches its service. Add the probes, and name one in each such key's `+
			`"probe:" field. "headers" says how the agent signs in to the gateway, with the name of a kept key. If the agent does not need the service, change the action to "delete".`)
		w.line(2, `# headers: {Authorization: "Bearer ${GATEWAY_TOKEN}"}`)
		w.line(2, "# probes:")
		w.line(2, "#   - {name: datadog, tool: datadog_query, arguments: {query: up}, expect: {contains: series}}")
	}
	if len(entries) > 0 {
		w.line(2, "keys:")
	}
	for _, e := range entries {
		w.entry(e)
	}
	w.line(0, "")
}

func (w *writer) access(a *agent) {
	var items []string
	for _, row := range w.report.Access {
		if row.User != a.user {
			continue
		}
		item := "kind: " + row.Kind
		if row.Path != "/" {
			item += ", path: " + scalar(glob(row.Path))
		}
		if len(row.Programs) > 0 {
			item += ", programs: " + list(row.Programs)
		}
		if len(items) == 0 {
			w.decide(2, "the agent has the access below without needing any key. Remove each one from the machine, or accept it by uncommenting its line and giving a reason.")
			w.line(2, "accept:")
		}
		if !slices.Contains(items, item) {
			items = append(items, item)
			w.comment(3, "%s", row.Detail)
			w.line(3, `# - {%s, reason: ""}`, item)
		}
	}
}

func (w *writer) entry(e *entry) {
	w.places(3, e)
	if e.question != "" {
		w.decide(3, "%s", e.question)
	}
	w.line(3, "- %s", strings.Join(e.fields(), "\n        "))
}

func (w *writer) places(depth int, e *entry) {
	const listed = 4
	places := e.places()
	if len(places) > listed+1 {
		places = append(places[:listed], display.Count(len(places)-listed, "more place"))
	}
	w.comment(depth, "In %s", strings.Join(places, ", "))
}

func (w *writer) hostKeys(rows []inventory.Row) {
	if len(rows) == 0 {
		return
	}
	w.comment(0, "These keys belong to no agent. Each is reported as unexpected until you uncomment its line or remove the key.")
	w.line(0, "keys:")
	for _, e := range entriesOf(rows, proposeForHost) {
		w.places(1, e)
		w.decide(1, "%s", e.question)
		w.line(1, "# - {%s}", strings.Join(e.fields(), ", "))
	}
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z/][\w./-]*( [\w./-]+)*$`)
	// These would not be read as text by every YAML tool.
	reservedWord = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar relies on each of Go's escapes being one of YAML's.
func scalar(text string) string {
	if plainText.MatchString(text) && !reservedWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func list(items []string) string {
	var written []string
	for _, item := range items {
		written = append(written, scalar(item))
	}
	return "[" + strings.Join(written, ", ") + "]"
}

var globEscapes = strings.NewReplacer(secret.Redacted, "*", `\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "?", `\?`)

// glob keeps "*", which stands for a random part in the path of an access. YAML cannot hold bytes that are no UTF-8.
func glob(path string) string { return strings.ToValidUTF8(globEscapes.Replace(path), "*") }
