package editor

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
)

// The inputs have "§" for the value and "¶" for its base64, so that no saved one has a token in it.
func fuzzedValue() (value string, written func(string) []byte) {
	_, keys := filled("<GH>")
	replacer := strings.NewReplacer("§", keys[0], "¶", wrappings[2].wrap("user:"+keys[0]))
	return keys[0], func(text string) []byte { return []byte(replacer.Replace(text)) }
}

var slot = regexp.MustCompile(`<[A-Z]+(\|[a-z0-9|]+)?>`)

func asSeed(template string) string {
	return slot.ReplaceAllStringFunc(template, func(written string) string {
		if strings.Contains(written, "base64") {
			return "¶"
		}
		return "§"
	})
}

var strictReaders = map[formats.Format]func([]byte, any) error{formats.JSON: json.Unmarshal, formats.YAML: yaml.Unmarshal, formats.TOML: toml.Unmarshal}

func FuzzDocument(f *testing.F) {
	for _, c := range slices.Concat(documents, listedDocuments) {
		f.Add(c.name, asSeed(c.template))
	}
	for _, c := range merges {
		f.Add(c.name, c.before)
	}
	for name, pieces := range lineFormats {
		for _, piece := range pieces {
			f.Add(name, piece[0])
		}
	}
	f.Add("a.yaml", "a: &x §\nb: [*x, {c: '§'}]\n---\n- password: postgres\n  d: |\n    §\n")
	f.Add("a.toml", "a.b = '§'\nc = [{name = 'n', value = \"\"\"§\"\"\"}]\n[[d]]\ne = {f = '§'}\n")
	f.Add("a.plist", "<plist><dict><key>a</key><string>§</string><key>b</key><array><data>¶</data></array></dict></plist>")
	f.Add("a.sh", "f() { export A=`T=§ a` B=§; }\ncat <<E\n§\nE\nmysql -ppostgres postgres\n")
	value, written := fuzzedValue()
	s := editorOf(value, "postgres")
	f.Fuzz(func(t *testing.T, name, text string) {
		file, data := fileAt(name), written(text)
		edit, err := s.Document(file, data)
		if !bytes.Equal(data, written(text)) || err != nil && !errors.Is(err, errNoSafeEdit) {
			t.Fatalf("the input was changed, or: %v", err)
		}
		if err != nil {
			return
		}
		byHand := edit.count(Unsure, InAnother, MayBeChecked)
		if byHand == 0 && len(s.known.Find(edit.Data)) > 0 || bytes.Equal(edit.Data, data) != (len(edit.Places) == byHand) {
			t.Fatalf("got %q from an %v", edit.Data, edit)
		}
		if read := strictReaders[extract.FormatOf(file, data)]; read != nil && !edit.Bare && read(data, new(any)) == nil && read(edit.Data, new(any)) != nil {
			t.Fatalf("%q is not valid", edit.Data)
		}
		if byHand+edit.count(Overwritten, Replaced) == len(edit.Places) && !formats.IsUTF16(data) && bytes.Count(edit.Data, []byte("\n")) != bytes.Count(data, []byte("\n")) {
			t.Fatalf("editing %q: got %q, want as many line ends", data, edit.Data)
		}
	})
}

func FuzzBlanks(f *testing.F) {
	for _, c := range texts {
		f.Add(asSeed(c.template), uint8(9))
	}
	f.Add("PGPASSWORD=postgres psql postgres\n- cmd: echo \\\\§\\n¶\n", uint8(0))
	value, written := fuzzedValue()
	s := editorOf(value, "postgres")
	f.Fuzz(func(t *testing.T, text string, chunks uint8) {
		data := written(text)
		got, err := blanked(t, s, ".bash_history", string(data))
		if chunks > 0 {
			got, err = inChunks(t, s, string(data), len(data)/int(chunks%16+1)+1)
		}
		if errors.Is(err, errNoSafeEdit) {
			return
		}
		left := s.inText(got)
		canStay := func(s extract.Sighting) bool { return !s.Place.Known() || left.covered.overlaps(s.Extent()) }
		if err != nil || len(slices.DeleteFunc(left.targets, canStay)) > 0 && len(left.others) == 0 {
			t.Fatalf("got %q, %v", got, err)
		}
		for i := range data {
			if (data[i] == '\n' || data[i] == '\r') && got[i] != data[i] && !formats.IsUTF16(data) {
				t.Fatalf("blanking %q: got %q, want each line end in its place", data, got)
			}
		}
	})
}

func FuzzMerge(f *testing.F) {
	for _, c := range merges {
		f.Add(c.name, c.before, c.current)
	}
	value, written := fuzzedValue()
	s := editorOf(value)
	f.Fuzz(func(t *testing.T, name, text, later string) {
		file, before := fileAt(name), written(text)
		edit, err := s.Document(file, before)
		if err != nil || edit.count(Unsure, InAnother, MayBeChecked) > 0 {
			return
		}
		blank := leftBy(edit, value)
		current := written(strings.ReplaceAll(later, "█", blank))
		merged, err := Merge(file, before, edit.Data, current)
		if errors.Is(err, ErrConflict) {
			return
		}
		if err != nil || bytes.Contains(before, []byte(value)) && !bytes.Contains(merged, []byte(value)) && !formats.IsUTF16(merged) {
			t.Fatalf("restoring %q: got %q, %v; want the value back and no error", before, merged, err)
		}
		// A blank that was copied since cannot be told from one that is still to be filled.
		if bytes.Count(current, []byte(blank)) > bytes.Count(edit.Data, []byte(blank)) {
			return
		}
		if again, err := Merge(file, before, edit.Data, merged); err != nil || !bytes.Equal(again, merged) {
			t.Fatalf("got %q, and then %q, %v", merged, again, err)
		}
	})
}
