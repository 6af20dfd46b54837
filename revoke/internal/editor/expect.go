package editor

import (
	"errors"
	"maps"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A setting is an entry in a form that does not depend on where it stands.
type setting struct {
	place, value string
	// single says that another value at the same place contradicts this one.
	single bool
}

// An expectation is what a merged file has to say.
type expectation struct {
	// format is empty if the text has no entries to go by.
	format   formats.Format
	settings map[setting]int
	faults   int
	// restores says that some entry differs between before and after.
	restores bool
	before   []sourcedSetting
	// missing are those of before's settings that current lacks.
	missing map[setting]bool
}

// expect works out the entries of current with the edit undone.
func expect(format formats.Format, before, after, current []byte) (expectation, error) {
	b, atoms, err := settingsOf(format, before)
	if err != nil && !errors.Is(err, errTooIntricate) || format == formats.History {
		return expectation{}, nil
	}
	a, _, errAfter := settingsOf(format, after)
	c, _, errCurrent := settingsOf(format, current)
	if errors.Join(err, errAfter, errCurrent) != nil {
		return expectation{}, conflict("it is no longer valid " + string(format))
	}
	want := expectation{format: format, settings: maps.Clone(c), faults: max(formats.Faults(format, before), formats.Faults(format, current))}
	want.before, want.missing = atoms, map[setting]bool{}
	newlySet := map[string]bool{}
	for s, count := range c {
		newlySet[s.place] = newlySet[s.place] || s.single && count > max(a[s], b[s])
	}
	for s, count := range b {
		if count <= a[s] {
			continue
		}
		if s.single && c[s] < count && newlySet[s.place] {
			return expectation{}, conflict("a name has been given another value")
		}
		want.restores, want.settings[s] = true, max(c[s], min(c[s]+count-a[s], count))
		want.missing[s] = c[s] < count
	}
	for s, count := range a { // the blanked ones
		if count > b[s] {
			want.settings[s] = max(c[s]-(count-b[s]), min(c[s], b[s]))
		}
	}
	maps.DeleteFunc(want.settings, func(_ setting, count int) bool { return count == 0 })
	return want, nil
}

var (
	errSamePlace   = conflict("a later edit is at the same place")
	errUnknownItem = conflict("the list item that held the key has no name, and has changed or cannot be told apart from another")
)

// check returns the conflict that text would be as the merged file.
func (want expectation) check(text []byte) error {
	if want.format == "" {
		return nil
	}
	switch got, atoms, err := settingsOf(want.format, text); {
	case err != nil, !maps.Equal(got, want.settings), formats.Faults(want.format, text) > want.faults:
		return errSamePlace
	case !inSameItems(want.before, atoms, want.missing):
		return errUnknownItem
	}
	return nil
}

// A sourcedSetting is a setting with the atom that it was read from.
type sourcedSetting struct {
	setting
	atom atom
}

func settingsOf(format formats.Format, text []byte) (counts map[setting]int, all []sourcedSetting, err error) {
	entries, err := entriesOf(format, text)
	labelItems(entries)
	counts = map[setting]int{}
	for _, a := range atomsOf(entries) {
		if s, ok := settingOf(a); ok {
			counts[s]++
			all = append(all, sourcedSetting{s, a})
		}
	}
	return counts, all, err
}

// settingOf reports false for the later words of a command, since the first stands for all.
func settingOf(a atom) (setting, bool) {
	place := a.keys()
	name, words := assignment.FindString(a.value), a.entry.Words
	switch isCommand := a.word >= 0 && place == ""; {
	case !a.listed():
		return setting{place, a.value, place != ""}, true
	case name != "" && (!isCommand || len(words) == 1):
		return setting{strings.TrimPrefix(place+"\n", "\n") + name[:len(name)-1], a.value[len(name):], true}, true
	case !isCommand:
		return setting{place, a.value, false}, true
	case a.word > 0:
		return setting{}, false
	case len(words) > 2 && a.Item != origin.Span{}: // fish's "set NAME value"
		return setting{words[len(words)-2].Value, words[len(words)-1].Value, true}, true
	}
	return setting{value: joined(words)}, true
}

func joined(words []formats.Word) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(word.Value + "\n")
	}
	return text.String()
}
