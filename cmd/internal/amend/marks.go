package amend

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
)

// A Mark is a comment that asks for a decision.
type Mark struct {
	File string
	// Agent and Key name the agent and the entry that it stands in or just above, if any.
	Agent, Key string
	// Question is its text, or that of the draft's note that it refers to. About is the line that it is about.
	Question, About string
	yamledit.Comment
	// goesOn says that the next line is a comment, which may be more of this one.
	goesOn bool
}

// IsProposal reports whether the mark is on a line that a draft has commented out.
func (m Mark) IsProposal() bool { return m.Alone && strings.HasPrefix(m.Text, "# - {") }

func (m Mark) proposes(text string) bool { return m.IsProposal() && strings.Contains(m.Text, text) }

// Marks returns them in the order of the files.
func (e *Editor) Marks() (marks []Mark) {
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		if strings.Contains(e.files[name].String(), "DECIDE") {
			marks = append(marks, e.marksIn(name)...)
		}
	}
	return marks
}

func (e *Editor) marksIn(name string) (marks []Mark) {
	file := e.files[name]
	comments, lines, subjects := file.Comments(), strings.Split(file.String(), "\n"), e.subjectsIn(name)
	alone, notes := map[int]bool{}, notesIn(comments)
	for _, comment := range comments {
		alone[comment.Line] = comment.Alone
	}
	for _, comment := range comments {
		at := declared.DecisionMark.FindStringIndex(comment.Text)
		if at == nil {
			continue
		}
		m := Mark{File: name, Comment: comment, Question: strings.TrimLeft(comment.Text[at[1]:], ": ")}
		if n, refers := referenceIn(comment); refers && notes[n] != nil {
			m.Question = notes[n].text
		}
		line := comment.Line
		for alone[line] && !m.IsProposal() && line < len(lines) {
			line++
		}
		m.goesOn = line > comment.Line && alone[comment.Line+1] && !declared.DecisionMark.MatchString(lines[comment.Line])
		if m.About = strings.TrimSpace(lines[line-1]); m.goesOn {
			m.Question += " " + strings.TrimLeft(strings.TrimSpace(lines[comment.Line]), "# ") + " …"
		}
		// A draft's proposal for an agent can be below its last value, and is indented further than one for the host.
		ofAgent := m.IsProposal() && strings.HasPrefix(lines[line-1], "   ")
		for _, s := range subjects {
			if s.first <= line && (line <= s.last || ofAgent && s.key == "") {
				m.Agent, m.Key = s.agent, s.key
			}
		}
		if m.IsProposal() {
			m.Key = ""
		}
		marks = append(marks, m)
	}
	return marks
}

// A subject is an agent or an entry, with its lines.
type subject struct {
	agent, key  string
	first, last int
}

// subjectsIn puts an agent before its entries.
func (e *Editor) subjectsIn(name string) (subjects []subject) {
	add := func(p place, agent, key string) {
		first, last := p.file().Lines(p.path)
		subjects = append(subjects, subject{agent, key, first, last})
	}
	for _, path := range e.files[name].Documents() {
		document := place{e, name, path}
		for _, agent := range document.items("agents") {
			add(agent, agent.text("name"), "")
			for _, entry := range agent.items("keys") {
				add(entry, agent.text("name"), entry.text("name"))
			}
		}
		for _, entry := range document.items("keys") {
			add(entry, "", entry.text("name"))
		}
	}
	return subjects
}

// Settle takes marks out. One that may go on in the next line keeps its text, as nobody can tell where it ends.
func (e *Editor) Settle(marks ...Mark) {
	reworded := map[string]map[int]string{}
	for _, m := range marks {
		if reworded[m.File] == nil {
			reworded[m.File] = map[int]string{}
		}
		switch at := declared.DecisionMark.FindStringIndex(m.Text); {
		case m.IsProposal():
			reworded[m.File][m.Line] = ""
		case m.goesOn:
			reworded[m.File][m.Line] = strings.ReplaceAll(m.Text, "DECIDE", "Settled")
		default:
			reworded[m.File][m.Line] = strings.TrimRight(m.Text[:at[0]], " \t")
		}
	}
	for name, byLine := range reworded {
		place{editor: e, name: name}.change(func(f *yamledit.File) error { return f.Reword(byLine) })
	}
}

func (e *Editor) settleWhere(test func(Mark) bool) {
	if e.err == nil {
		e.Settle(slices.DeleteFunc(e.Marks(), func(m Mark) bool { return !test(m) })...)
	}
}

// dropProposals takes out the lines that a draft has commented out for these values.
func (e *Editor) dropProposals(fingerprints []string) {
	e.settleWhere(func(m Mark) bool { return slices.ContainsFunc(fingerprints, m.proposes) })
}

// A note is one of a draft's explanations.
type note struct {
	text  string
	lines []int
}

func notesIn(comments []yamledit.Comment) map[int]*note {
	notes, last := map[int]*note{}, &note{}
	for _, comment := range comments {
		var n int
		if _, err := fmt.Sscanf(comment.Text, strings.TrimSpace(draft.NoteStart), &n); err == nil && comment.Alone {
			last = &note{strings.TrimPrefix(comment.Text, fmt.Sprintf(draft.NoteStart, n)), []int{comment.Line}}
			notes[n] = last
		} else if more, goesOn := strings.CutPrefix(comment.Text, draft.NoteGoesOn); goesOn && slices.Contains(last.lines, comment.Line-1) {
			last.text, last.lines = last.text+" "+more, append(last.lines, comment.Line)
		}
	}
	return notes
}

func referenceIn(comment yamledit.Comment) (n int, refers bool) {
	_, err := fmt.Sscanf(comment.Text[max(strings.LastIndex(comment.Text, "DECIDE"), 0):], draft.NoteReference, &n)
	return n, err == nil
}

// tidy takes out a draft's questions that settings answer, and the notes that this edit has left without a mark.
func (e *Editor) tidy(settings declared.Settings) {
	lacksProbe := slices.ContainsFunc(settings.Agents, func(a declared.Agent) bool {
		return slices.ContainsFunc(a.Keys, func(k declared.Key) bool { return k.Action == declared.Move && k.Probe == "" })
	})
	answered := map[string]bool{draft.AskUndo: len(settings.UndoTo) > 0, draft.AskProbes: !lacksProbe, draft.AskAgent: len(settings.Agents) > 0}
	e.settleWhere(func(m Mark) bool { return answered[m.Text] })
	for name := range e.edited() {
		unused := map[int]string{}
		for n, note := range notesIn(e.files[name].Comments()) {
			reference := regexp.MustCompile(fmt.Sprintf(draft.NoteReference, n) + `\b`)
			if reference.MatchString(e.read[name]) && !reference.MatchString(e.files[name].String()) {
				for _, line := range note.lines {
					unused[line] = ""
				}
			}
		}
		place{editor: e, name: name}.change(func(f *yamledit.File) error { return f.Reword(unused) })
	}
}
