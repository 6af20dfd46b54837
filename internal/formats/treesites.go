package formats

import (
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A layout is how the children of a node are set apart.
type layout uint8

const (
	rigid  layout = iota // none can go
	loose                // by nothing but space
	commas               // in brackets
	dotted               // the one child is the rest of a TOML key
	blockMapping
	blockList
	unindentedList // a block list whose dashes stand right under its key
)

var whenEmptied = [...]cut{blockMapping: toEmptyMapping, blockList: toEmptyList, unindentedList: toIndentedEmptyList}

// siteOf returns the site of a child, given that of n.
func (n *node) siteOf(i int, own Site) Site {
	child := &n.children[i]
	site := Site{At: child.at, Item: origin.Span{Start: child.start, End: child.at.End}, cut: spaced}
	switch {
	case n.layout == dotted:
		return own
	case n.layout == rigid || child.pinned:
		return Site{At: child.at}
	case n.layout == commas:
		if site.cut = commaed; i > 0 {
			site.gap = int32(max(child.start-n.children[i-1].at.End, 0))
		}
	case n.layout == loose:
	case len(n.children) == 1: // or its holder would turn into null
		site.cut = whenEmptied[n.layout]
	case i == 0 && n.afterDash:
		site.cut = afterDash
	}
	return site
}

// decoding returns a visitor that traces the scalars of text with decode.
func (v visitor) decoding(text string, decode func(written origin.Text) origin.Text) visitor {
	if v.withSites {
		v.scalar = func(n *node) origin.Tracer {
			var source origin.Tracer // few values are ever asked for
			return func(p origin.Place) origin.Place {
				if source == nil {
					source = folded(decode(v.text(text[n.at.Start:max(n.at.Start, n.at.End)], n.at.Start)), n.text)
				}
				return source.Trace(p)
			}
		}
	}
	return v
}

func (v visitor) traced(n *node) origin.Tracer {
	if v.scalar == nil {
		return nil
	}
	return v.scalar(n)
}

// folded returns the source of the value that a library has made of decoded by changing only its space. If it has changed more, that is nil.
func folded(decoded origin.Text, value string) origin.Tracer {
	if decoded.String == value {
		return decoded.Source
	}
	var traced origin.Builder
	for at := 0; value != ""; {
		space := skip(value, 0, blanks)
		word := value[space:]
		if end := strings.IndexAny(word, blanks); end >= 0 {
			word = word[:end]
		}
		start := skip(decoded.String, at, blanks)
		if !strings.HasPrefix(decoded.String[start:], word) {
			return nil
		}
		traced.Add(decoded.Escape(at, start, value[:space]), decoded.Slice(start, start+len(word)))
		at, value = start+len(word), value[space+len(word):]
	}
	return traced.Text().Source
}

var pairNames = []string{"name", "key", "ParameterKey"}

// IsPairValue reports whether a field with this key is the one so named.
func IsPairValue(key string) bool { return strings.EqualFold(key, "value") || key == "ParameterValue" }

// isOnlyPair reports whether a mapping has a name, a value and no more than remarks on them.
func (n *node) isOnlyPair() bool {
	values, others := 0, 0
	for i := range n.children {
		switch child := &n.children[i]; {
		case child.kind != scalar || child.pinned:
			return false
		case IsPairValue(child.key):
			values++
		case child.key != "type" && child.key != "description" && child.key != "enabled" && child.key != "disabled":
			others++
		}
	}
	return values == 1 && others == 1
}
