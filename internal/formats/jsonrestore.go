package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// RestoreJSON puts into current what before has and after lacks, however current
// is laid out. It reports false if a place has gone or holds something else.
func RestoreJSON(before, after, current []byte) ([]byte, bool) {
	r := jsonRestorer{before: string(before), after: string(after), current: string(current)}
	// A carriage return is space to JSON, and one byte for one keeps the offsets.
	tree := func(text string) (node, bool) { return jsonTree(strings.ReplaceAll(text, "\r", "\n")) }
	b, okBefore := tree(r.before)
	a, okAfter := tree(r.after)
	c, okCurrent := tree(r.current)
	if !okBefore || !okAfter || !okCurrent || !r.restore(&b, &a, &c) {
		return nil, false
	}
	slices.SortStableFunc(r.changes, func(x, y change) int { return cmp.Or(x.Start-y.Start, x.End-y.End) })
	for i := 1; i < len(r.changes); i++ {
		if r.changes[i].Start < r.changes[i-1].End {
			return nil, false
		}
	}
	return origin.Apply(current, r.changes), true
}

type jsonRestorer struct {
	before, after, current string
	changes                []change
}

// restore takes the same value in each of the three texts.
func (r *jsonRestorer) restore(b, a, c *node) bool {
	was := r.before[b.at.Start:b.at.End]
	switch {
	case was == r.after[a.at.Start:a.at.End]:
		return true
	case c == nil || b.kind != a.kind || b.kind != c.kind:
		return false
	case b.kind == scalar:
		if c.text == a.text {
			r.changes = append(r.changes, change{Span: c.at, Text: was})
		}
		return c.text == a.text || c.text == b.text
	}
	inAfter, inCurrent := a.byKey(), c.byKey()
	var missing []string
	var previous *node
	for i := range b.children {
		child := &b.children[i]
		key := b.keyOf(i)
		kept := inAfter[key]
		if kept == nil && len(b.children) == len(a.children) { // the change is to what identifies it
			if kept = &a.children[i]; inCurrent[key] == nil {
				key = a.keyOf(i)
			}
		}
		switch now := inCurrent[key]; {
		case kept != nil && !r.restore(child, kept, now), kept == nil && now != nil && now.canonical() != child.canonical():
			return false
		case kept == nil && now == nil:
			missing = append(missing, r.before[child.start:child.at.End])
		case now != nil:
			r.insert(c, previous, missing)
			missing, previous = nil, now
		}
	}
	r.insert(c, previous, missing)
	return true
}

// insert adds items to c after one of its children, or first if that is nil, each set off as its last one is.
func (r *jsonRestorer) insert(c, previous *node, items []string) {
	if len(items) == 0 {
		return
	}
	at, text := c.at.Start+1, strings.Join(items, ", ")
	if len(c.children) > 0 {
		last := c.children[len(c.children)-1].start
		separator := "," + r.current[len(strings.TrimRight(r.current[:last], blanks+"\r")):last]
		at, text = c.children[0].start, strings.Join(items, separator)+separator
		if previous != nil {
			at, text = previous.at.End, separator+strings.Join(items, separator)
		}
	}
	r.changes = append(r.changes, change{Span: origin.Span{Start: at, End: at}, Text: text})
}

// keyOf identifies a child. A position in a list does not, as items come and go.
func (n *node) keyOf(i int) string {
	child := &n.children[i]
	if n.kind == mapping {
		return child.key
	}
	if name := child.scalarAt(Labels...); name != "" {
		return "named " + name
	}
	return child.canonical()
}

// Labels are the keys whose values tell the items of a list apart.
var Labels = append([]string{"id"}, pairNames...)

func (n *node) byKey() map[string]*node {
	children := make(map[string]*node, len(n.children))
	for i := range n.children {
		children[n.keyOf(i)] = &n.children[i]
	}
	return children
}

// canonical writes a value in a form that layout and the order of keys do not change.
func (n *node) canonical() string {
	parts := make([]string, len(n.children))
	for i := range n.children {
		parts[i] = fmt.Sprintf("%q%s", n.children[i].key, n.children[i].canonical())
	}
	if n.kind == mapping {
		slices.Sort(parts)
	}
	return fmt.Sprintf("(%d%q%s)", n.kind, n.text, strings.Join(parts, ""))
}
