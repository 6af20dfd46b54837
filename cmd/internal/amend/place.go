package amend

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
)

// This file finds where in the files a change goes.

// A place is a mapping in one of the files.
type place struct {
	editor *Editor
	name   string
	path   yamledit.Path
}

func (p place) file() *yamledit.File { return p.editor.files[p.name] }

func (p place) found() bool { return p.path != nil }

func (p place) text(field string) string { return p.file().Text(p.path.To(field)) }

// texts takes a single value for a list of one.
func (p place) texts(field string) (texts []string) {
	if text := p.text(field); text != "" {
		return []string{text}
	}
	for _, item := range p.file().Items(p.path.To(field)) {
		texts = append(texts, p.file().Text(item))
	}
	return texts
}

func (p place) items(field string) (items []place) {
	if p.found() {
		for _, path := range p.file().Items(p.path.To(field)) {
			items = append(items, place{p.editor, p.name, path})
		}
	}
	return items
}

func (p place) change(do func(*yamledit.File) error) {
	if p.editor.err != nil {
		return
	}
	if err := do(p.file()); err != nil {
		p.editor.fail("%q cannot be changed: %w", p.name, err)
	}
}

func (p place) set(field, value string) {
	p.change(func(f *yamledit.File) error { return f.Set(p.path, field, value) })
}

// setText leaves a field that already has the text as it is written, and one that is not given as it is.
func (p place) setText(field, text string) {
	if text != "" && p.text(field) != text {
		p.set(field, yamledit.Scalar(text))
	}
}

func (p place) add(field string, items ...string) {
	if len(items) > 0 {
		p.change(func(f *yamledit.File) error { return f.Append(p.path, field, items...) })
	}
}

func (p place) remove(fields ...string) {
	for _, field := range fields {
		p.change(func(f *yamledit.File) error { return f.Delete(p.path, field) })
	}
}

func (e *Editor) documents() (documents []place) {
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		for _, path := range e.files[name].Documents() {
			documents = append(documents, place{e, name, path})
		}
	}
	return documents
}

// all returns the items of a top-level list, from every file.
func (e *Editor) all(field string) (items []place) {
	for _, document := range e.documents() {
		items = append(items, document.items(field)...)
	}
	return items
}

// top returns the document for a top-level field: the first that has it, or else the first that is no agent's own.
func (e *Editor) top(field string) place {
	documents := e.documents()
	for _, test := range []func(place) bool{
		func(d place) bool { return d.file().Has(d.path.To(field)) },
		func(d place) bool {
			return !isFolder(e.path) || !d.file().Has(d.path.To("agents")) || d.name == firstFile(e.path)
		},
	} {
		if at := slices.IndexFunc(documents, test); at >= 0 {
			return documents[at]
		}
	}
	return e.newFile(firstFile(e.path))
}

var unfitForFileName = regexp.MustCompile(`^\W|[^\w.-]`)

// fileFor returns the document for a new agent, which in a folder has a file of its own.
func (e *Editor) fileFor(agent string) place {
	if !isFolder(e.path) {
		return e.top("agents")
	}
	const longestName = 100
	base := filepath.Join(e.path, unfitForFileName.ReplaceAllString(agent[:min(len(agent), longestName)], "_"))
	name := base + ".yaml"
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil && e.files[name] == nil {
			return e.newFile(name)
		}
		name = fmt.Sprintf("%s-%d.yaml", base, n)
	}
}

func (e *Editor) newFile(name string) place {
	e.err = cmp.Or(e.err, e.unfit[name])
	e.files[name], _ = yamledit.Parse(emptyInventory)
	return place{e, name, yamledit.Path{0}}
}

func named(items []place, name string) place {
	if at := slices.IndexFunc(items, func(item place) bool { return item.text("name") == name }); at >= 0 {
		return items[at]
	}
	return place{}
}

// agent fails if there is none of that name that can be changed.
func (e *Editor) agent(name string) place {
	agent := named(e.all("agents"), name)
	if !agent.found() {
		e.err = cmp.Or(e.err, e.unfit[e.settings.Agent(name).File], fmt.Errorf("the inventory has no agent %q", name))
		return place{editor: e}
	}
	return agent
}
