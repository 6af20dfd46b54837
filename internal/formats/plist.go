package formats

import (
	"encoding/xml"
	"html"
	"maps"
	"slices"
	"strings"

	"howett.net/plist"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

const binaryPlist = "bplist00"

func readPlist(text string, visit visitor) bool {
	var tree node
	var whole bool
	if strings.HasPrefix(text, binaryPlist) {
		var top lazyValue
		budget := MaxSize
		whole = survives(func() error {
			_, err := plist.Unmarshal([]byte(text), &top)
			if err == nil {
				tree = top.expand(0, &budget)
			}
			return err
		})
		if budget < 0 {
			whole = visit.exceeded(ErrTooLarge)
		}
	} else {
		// The plist library has no positions.
		visit = visit.decoding(text, xmlScalar)
		tree, whole = xmlValue(xml.NewDecoder(strings.NewReader(text)), "", 0)
	}
	if tree.emit(Entry{}, visit); !whole && tree.depth() >= limits.Nesting-1 {
		return visit.exceeded(ErrTooDeep)
	}
	return whole
}

// xmlScalar takes an element's text with its end tag.
func xmlScalar(written origin.Text) origin.Text {
	return written.Slice(0, max(strings.LastIndexByte(written.String, '<'), 0)).Decode('&', func(rest string) (string, int) {
		size := strings.IndexByte(rest[:min(len(rest), len("&#x10ffff;"))], ';') + 1
		return html.UnescapeString(rest[:size]), size
	})
}

// xmlValue reads the element whose start tag has just been read; "" stands for the document.
func xmlValue(decoder *xml.Decoder, tag string, depth int) (n node, whole bool) {
	n.line, _ = decoder.InputPos()
	n.kind = map[string]nodeKind{"dict": mapping, "array": list}[tag]
	n.at.Start, n.layout = int(decoder.InputOffset()), loose
	var text strings.Builder
	for key, keyAt := "", -1; depth <= limits.Nesting; {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if n.at.End = start; err != nil {
			break
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			n.text, n.at.End = text.String(), int(decoder.InputOffset())
			return n, true
		case xml.StartElement:
			child, whole := xmlValue(decoder, token.Name.Local, depth+1)
			if tag == "" || tag == "plist" {
				return child, whole
			}
			if token.Name.Local == "key" {
				key, keyAt = child.text, start
			} else {
				if child.key, child.start = key, start; keyAt >= 0 {
					child.start, keyAt = keyAt, -1
				}
				child.pinned = !whole
				n.children = append(n.children, child)
			}
			if !whole {
				return n, false
			}
		}
	}
	return n, false
}

// A lazyValue is decoded a level at a time. A binary plist can use one object
// in many places, so a small file can stand for a huge tree.
type lazyValue struct{ decode func(any) error }

// UnmarshalPlist implements plist.Unmarshaler.
func (v *lazyValue) UnmarshalPlist(decode func(any) error) error {
	v.decode = decode
	return nil
}

func (v *lazyValue) expand(depth int, budget *int) (n node) {
	const nodeCost = 64
	var (
		fields map[string]*lazyValue
		items  []*lazyValue
		data   []byte
	)
	if *budget -= nodeCost; depth > limits.Nesting {
		*budget = -1
	}
	switch {
	case *budget < 0, v.decode(&n.text) == nil:
	case v.decode(&fields) == nil:
		n.kind = mapping
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			child := fields[key].expand(depth+1, budget)
			child.key = key
			n.children = append(n.children, child)
		}
	case v.decode(&items) == nil:
		n.kind = list
		for _, item := range items {
			n.children = append(n.children, item.expand(depth+1, budget))
		}
	case v.decode(&data) == nil:
		n.text = string(data)
	}
	*budget -= len(n.text)
	return n
}
