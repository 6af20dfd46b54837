package formats

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

type nodeKind uint8

const (
	scalar nodeKind = iota
	list
	mapping
)

// A node is a value of JSON, YAML, TOML or a plist, so that their idioms are read in one place.
type node struct {
	kind nodeKind
	// expands marks a tag such as "!secret", which makes the text a reference.
	expands bool
	layout  layout
	// pinned says that something else needs it, as an alias does its anchor.
	pinned bool
	// afterDash says that its first child starts on the line of a YAML list's "-".
	afterDash bool
	// at is its value, and start is where its key or dash is.
	at        origin.Span
	start     int
	line      int
	key, text string
	children  []node
}

// scalarAt returns the text under the first of keys that a mapping has.
func (n *node) scalarAt(keys ...string) string {
	if child := n.scalarChild(keys); child != nil {
		return child.text
	}
	return ""
}

func (n *node) scalarChild(keys []string) *node {
	for i := range n.children {
		if child := &n.children[i]; child.kind == scalar && isOneOf(child.key, keys) {
			return child
		}
	}
	return nil
}

// isOneOf disregards letter case.
func isOneOf(key string, keys []string) bool {
	return slices.ContainsFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })
}

// emit visits the entries under n. Of the entry it is given, it fills in the rest.
func (n *node) emit(entry Entry, visit visitor) {
	switch entry.Line, entry.At = n.line, n.at; n.kind {
	case mapping:
		if visit.mapping != nil {
			visit.mapping(entry)
		}
		n.emitMapping(entry, n.meaning(), visit)
	case scalar:
		if entry.Value, entry.Source, entry.Expands = n.text, visit.traced(n), n.expands; entry.Base64 {
			decoded, err := base64.StdEncoding.DecodeString(n.text)
			if entry.Base64 = err == nil; entry.Base64 {
				encode := origin.Tracer(func(p origin.Place) origin.Place { return origin.InBase64(p, decoded) })
				entry.Value, entry.Source = string(decoded), encode.Then(entry.Text().Replace("\n", "").Source)
			}
		}
		if entry.Value != "" {
			visit.entry(entry)
		}
	case list:
		n.emitList(entry, 0, n.hasContainer(), visit)
	}
}

func (n *node) hasContainer() bool {
	return slices.ContainsFunc(n.children, func(child node) bool { return child.kind != scalar })
}

// emitList gives a list of scalars as words, and a mixed one item by item. first is the position of n's first child.
func (n *node) emitList(entry Entry, first int, mixed bool, visit visitor) {
	switch {
	case mixed:
		for i := range n.children {
			item := entry.item(first + i)
			item.Site = n.siteOf(i, entry.Site)
			n.children[i].emit(item, visit)
		}
	case len(n.children) > 0:
		entry.Words = make([]Word, len(n.children))
		for i := range n.children {
			child := &n.children[i]
			entry.Words[i] = Word{child.text, child.expands, child.line, n.siteOf(i, entry.Site)}
			entry.Words[i].Source = visit.traced(child)
		}
		entry.Line, entry.FirstWord, entry.Site = n.line, first, Site{}
		visit.entry(entry)
	}
}

func (e Entry) item(i int) Entry {
	e.Path = append(e.Path, position(i))
	return e
}

func (n *node) emitMapping(parent Entry, meant meaning, visit visitor) {
	onlyPair := visit.withSites && meant.pairName != "" && n.isOnlyPair()
	for i := range n.children {
		child := &n.children[i]
		entry := meant.entryOf(parent, child.key)
		if onlyPair && parent.cut != fixed {
			entry.Site = parent.Site
		} else if !meant.names(child.key) { // a name without its value may not load
			entry.Site = n.siteOf(i, parent.Site)
		}
		child.emit(entry, visit)
	}
}

// A meaning is what some children of a mapping say of the others.
type meaning struct {
	// A variable or a header is often written {"name": ..., "value": ...}.
	pairName         string
	kubernetesSecret bool
}

var kindKeys = []string{"kind"}

func (n *node) meaning() meaning {
	return meaning{n.scalarAt(pairNames...), n.scalarAt(kindKeys...) == "Secret"}
}

func (m meaning) names(key string) bool { return m.pairName != "" && IsPairValue(key) }

func (m meaning) stores(key string) bool { return m.kubernetesSecret && isSecretData(key) }

func isSecretData(key string) bool { return key == "data" || key == "stringData" }

// entryOf starts the entry of a mapping's child.
func (m meaning) entryOf(parent Entry, key string) Entry {
	entry := Entry{Path: append(parent.Path, key), Name: key, Stored: parent.Stored, Base64: parent.Base64}
	entry.Variable, entry.Document = parent.Name == "EnvironmentVariables", parent.Document
	if m.names(key) {
		entry.Name = m.pairName
	}
	if m.stores(key) {
		entry.Stored, entry.Base64 = true, key == "data"
	}
	return entry
}
