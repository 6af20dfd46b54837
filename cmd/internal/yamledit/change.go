package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func sharedError(line int) error {
	return fmt.Errorf("line %d: an anchor or alias shares this with another place, which would change too; write it out, or make this change by hand", line)
}

// own returns the mapping at path, if changing its field would change no other place.
func (f *File) own(path Path, field string) (*yaml.Node, error) {
	n, sharedOn := f.walk(path)
	switch {
	case sharedOn > 0:
		return nil, sharedError(sharedOn)
	case n == nil || resolved(n).Kind != yaml.MappingNode:
		return nil, errors.New("the place to change has no fields")
	case f.isShared(n):
		return nil, sharedError(n.Line)
	}
	if at := fieldIn(n, field); at >= 0 && f.spans[n.Content[at+1]].Aliased {
		return nil, sharedError(n.Content[at+1].Line)
	}
	return n, nil
}

// Set gives a field a value, which is one line of YAML.
func (f *File) Set(path Path, field, value string) error {
	parent, err := f.own(path, field)
	if err != nil {
		return err
	}
	return f.set(parent, field, value, " "+value)
}

// set puts written after the field's colon. A new field on one line goes before the long lists, and a longer one last.
func (f *File) set(parent *yaml.Node, field, value, written string) error {
	var parsed yaml.Node
	if yaml.Unmarshal([]byte("["+value+"]"), &parsed) != nil || len(parsed.Content[0].Content) != 1 {
		return fmt.Errorf("the new value of %q is not valid YAML", field)
	}
	node := parsed.Content[0].Content[0]
	if at := fieldIn(parent, field); at >= 0 {
		old, oneLine := f.spans[parent.Content[at+1]], written[0] == ' '
		colon := old.Key + strings.IndexByte(f.text[old.Key:], ':') + 1
		if parent.Content[at+1] = node; old.Start == old.End && !oneLine {
			return f.splice(f.lineEnd(colon), f.lineEnd(colon), written) // after its comment
		} else if old.Start == old.End || !oneLine || f.lineOf(old.Start) != f.lineOf(colon) {
			return f.splice(colon, max(colon, len(strings.TrimRight(f.text[:old.End], " "))), written)
		}
		return f.splice(old.Start, old.End, value)
	}
	after, pair := len(parent.Content), []*yaml.Node{{Kind: yaml.ScalarNode, Value: field}, node}
	if isFlow(parent) {
		return f.addInBrackets(parent, field+":"+written, pair)
	}
	for written[0] == ' ' && after > 2 && parent.Content[after-1].Kind != yaml.ScalarNode && !isFlow(parent.Content[after-1]) {
		after -= 2
	}
	end := f.lineEnd(f.spans[parent.Content[after-1]].End)
	line := f.newLine(f.spans[parent.Content[1]].Key, 0) + field + ":" + written
	parent.Content = slices.Insert(parent.Content, after, pair...)
	return f.splice(end, end, line)
}

func (f *File) addInBrackets(parent *yaml.Node, written string, nodes []*yaml.Node) error {
	at := f.spans[parent].Start + 1
	if len(parent.Content) > 0 {
		at, written = f.spans[parent.Content[len(parent.Content)-1]].End, ", "+written
	}
	parent.Content = append(parent.Content, nodes...)
	return f.splice(at, at, written)
}

// Append adds items to a list, which it starts if need be. An item is one line of YAML, or several lines that are each one field.
func (f *File) Append(path Path, field string, items ...string) error {
	parent, err := f.own(path, field)
	if err != nil {
		return err
	}
	list, sharedOn := f.walk(path.To(field))
	if sharedOn > 0 {
		return sharedError(sharedOn)
	} else if list != nil && f.isShared(list) {
		return sharedError(list.Line)
	}
	var flow []string
	for _, item := range items {
		if strings.Contains(item, "\n") {
			item = Fields(strings.Split(item, "\n")...)
		}
		flow = append(flow, item)
	}
	joined := strings.Join(flow, ", ")
	block := func(newLine string) (text string) {
		for _, item := range items {
			text += newLine + "- " + strings.ReplaceAll(item, "\n", newLine+"  ")
		}
		return text
	}
	switch empty := list == nil || isNull(list); {
	case empty && isFlow(parent):
		return f.Set(path, field, "["+joined+"]")
	case empty:
		return f.set(parent, field, "["+joined+"]", block(f.newLine(f.spans[parent.Content[1]].Key, 2)))
	case list.Kind == yaml.ScalarNode: // which stands for a list of one
		return f.Set(path, field, "["+Scalar(strings.TrimSpace(list.Value))+", "+joined+"]")
	}
	var added yaml.Node
	if yaml.Unmarshal([]byte("["+joined+"]"), &added) != nil {
		return fmt.Errorf("a new item of %q is not valid YAML", field)
	} else if isFlow(list) {
		return f.addInBrackets(list, joined, added.Content[0].Content)
	}
	end := f.lineEnd(f.spans[list].End)
	list.Content = append(list.Content, added.Content[0].Content...)
	return f.splice(end, end, block(f.newLine(f.spans[list].Start, 0)))
}

// Delete takes a field out, if it is there. The comment on its line stays.
func (f *File) Delete(path Path, field string) error {
	if n, sharedOn := f.walk(path.To(field)); n == nil {
		return nil
	} else if sharedOn > 0 {
		return sharedError(sharedOn)
	}
	parent, err := f.own(path, field)
	if err != nil {
		return err
	}
	at := fieldIn(parent, field)
	value := f.spans[parent.Content[at+1]]
	start, end := value.Key, min(value.End, f.lineEnd(value.End))
	switch rest := f.text[end:f.lineEnd(end)]; {
	case isFlow(parent) && at > 0:
		start = f.spans[parent.Content[at-1]].End
	case (isFlow(parent) || !f.startsLine(start)) && at+2 < len(parent.Content):
		end = f.spans[parent.Content[at+3]].Key
	case strings.TrimSpace(rest) == "":
		start, end = f.wholeLines(start, end)
	default:
		end += len(rest) - len(strings.TrimLeft(rest, " \t"))
	}
	parent.Content = slices.Delete(parent.Content, at, at+2)
	return f.splice(start, end, "")
}

// splice is replace for a change that must lose no comment.
func (f *File) splice(start, end int, text string) error {
	if strings.Contains(f.text[start:end], "#") {
		for _, comment := range f.Comments() {
			if comment.start >= start && comment.start < end {
				return fmt.Errorf("line %d: the change would lose this comment; move it, or make the change by hand", comment.Line)
			}
		}
	}
	return f.replace(start, f.text[:start]+text+f.text[end:])
}

// replace takes the new text if it says what the tree now says. The change is near the offset at.
func (f *File) replace(at int, text string) error {
	changed, err := Parse(text)
	if err != nil || !slices.EqualFunc(f.tops, changed.tops, same) {
		return fmt.Errorf("line %d: keysweep cannot change this without changing the meaning of the YAML around it; make the change by hand", f.lineOf(at))
	}
	*f = *changed
	return nil
}

// same disregards the space around a text, as whoever reads an inventory does.
func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && strings.TrimSpace(a.Value) == strings.TrimSpace(b.Value) && slices.EqualFunc(a.Content, b.Content, same)
}
