package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

const (
	// clusterWide stands in place of a namespace.
	clusterWide = ""

	maxExcess   = 5000
	maxLines    = 20
	maxListed   = 3
	maxVerbs    = 8
	nameWidth   = 64
	phraseWidth = 160
	// echoLength is how many characters in a row a text may not share with the token.
	echoLength = 12
)

// An excess has the namespaces of each right that is more than a read.
type excess map[right][]string

// add expects cluster-wide rights first, since every namespace's answer repeats them.
func (e excess) add(r right, namespace string) {
	known := e[r]
	if r.severity() == reading || len(known) == 0 && len(e) >= maxExcess {
		return
	}
	if len(known) == 0 || known[0] != clusterWide && !slices.Contains(known, namespace) {
		e[r] = append(known, namespace)
	}
}

// lines returns one for each resource and set of namespaces, worst first.
func (e excess) lines(m mask) []string {
	verbs, worst := map[string][]string{}, map[string]severity{}
	for r, namespaces := range e {
		target := m.target(r) + " " + m.scope(namespaces)
		if old, ok := worst[target]; !ok || r.severity() < old {
			worst[target] = r.severity()
		}
		verbs[target] = append(verbs[target], r.verb)
	}
	targets := slices.SortedFunc(maps.Keys(verbs), func(a, b string) int { return cmp.Or(cmp.Compare(worst[a], worst[b]), cmp.Compare(a, b)) })
	var lines []string
	for _, target := range targets[:min(len(targets), maxLines)] {
		said := "any verb on"
		if !slices.Contains(verbs[target], all) {
			said = m.list(slices.Compact(slices.Sorted(slices.Values(verbs[target]))), maxVerbs)
		}
		lines = append(lines, said+" "+target)
	}
	if len(targets) > maxLines {
		lines = append(lines, fmt.Sprintf("and %d more", len(targets)-maxLines))
	}
	return lines
}

// A mask makes what the server sent fit to show.
type mask struct{ token secret.Value }

func (m mask) show(text string, width int) string {
	text = text[:min(len(text), 4*width)]
	token := m.token.Reveal()
	for size, at := min(echoLength, len(token)), 0; size > 0 && at+size <= len(text); at++ {
		if strings.Contains(token, text[at:at+size]) {
			return secret.Redacted
		}
	}
	return display.Shorten(display.Escape(display.WithoutRandomRuns(text)), width)
}

func (m mask) name(text string) string { return m.show(text, nameWidth) }

func (m mask) names(names []string) string { return m.list(names, maxListed) }

func (m mask) list(names []string, most int) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, cmp.Or(m.name(name), `""`))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// target writes a resource as kubectl does, such as "deployments.apps/scale".
func (m mask) target(r right) string {
	if r.isURL {
		return "the URL " + m.name(r.resource)
	}
	text, subresource, hasSubresource := strings.Cut(m.name(r.resource), "/")
	if r.group != core {
		text += "." + m.name(r.group)
	}
	if hasSubresource {
		text += "/" + subresource
	}
	if r.resource == all && r.covers(core, "secrets") {
		text += " (secrets included)"
	}
	if r.names != "" {
		text += " named " + r.names
	}
	return text
}

func (m mask) scope(namespaces []string) string {
	if namespaces[0] == clusterWide {
		return "cluster-wide"
	}
	return "in " + m.names(namespaces)
}
