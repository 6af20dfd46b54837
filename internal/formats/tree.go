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
	for i := range n.children {
		child := &n.children[i]
		if child.kind == scalar && isOneOf(child.key, keys) {
			return child.text
		}
	}
	return ""
}

// isOneOf disregards letter case.
func isOneOf(key string, keys []string) bool {
	return slices.ContainsFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })
}

// emit visits the entries under n. Of the entry it is given, it fills in the rest.
func (n *node) emit(entry Entry, visit visitor) {
	switch entry.Line, entry.At = n.line, n.at; {
	case n.kind == mapping:
		n.emitMapping(entry, visit)
	case n.kind == scalar:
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
	case slices.ContainsFunc(n.children, func(child node) bool { return child.kind != scalar }):
		for i := range n.children {
			item := entry
			item.Path, item.Site = append(item.Path, position(i)), n.siteOf(i, entry.Site)
			n.children[i].emit(item, visit)
		}
	case len(n.children) > 0:
		entry.Words = make([]Word, len(n.children))
		for i := range n.children {
			child := &n.children[i]
			entry.Words[i] = Word{child.text, child.expands, child.line, n.siteOf(i, entry.Site)}
			entry.Words[i].Source = visit.traced(child)
		}
		entry.Site = Site{}
		visit.entry(entry)
	}
}

func (n *node) emitMapping(parent Entry, visit visitor) {
	// A variable or a header is often written {"name": ..., "value": ...}.
	pairName := n.scalarAt(pairNames...)
	kubernetesSecret := n.scalarAt("kind") == "Secret"
	onlyPair := visit.withSites && pairName != "" && n.isOnlyPair()
	for i := range n.children {
		child := &n.children[i]
		entry := Entry{Path: append(parent.Path, child.key), Name: child.key, Stored: parent.Stored, Base64: parent.Base64, Site: n.siteOf(i, parent.Site)}
		entry.Variable, entry.Document = parent.Name == "EnvironmentVariables", parent.Document
		if pairName != "" && IsPairValue(child.key) {
			entry.Name, entry.Site = pairName, Site{} // a name without its value may not load
		}
		if onlyPair && parent.cut != fixed {
			entry.Site = parent.Site
		}
		if kubernetesSecret && (child.key == "data" || child.key == "stringData") {
			entry.Stored, entry.Base64 = true, child.key == "data"
		}
		child.emit(entry, visit)
	}
}
