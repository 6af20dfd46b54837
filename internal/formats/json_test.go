package formats

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keysweep/keysweep/internal/limits"
)

// valuesInto describes each value alone, so that it makes no difference how a list is given.
func valuesInto(all *[]string) func(Entry) {
	return func(e Entry) {
		add := func(path []string, line int, value string) {
			if value != "" {
				*all = append(*all, fmt.Sprintf("%d %q as %q stored=%t variable=%t", line, path, e.Name, e.Stored, e.Variable))
				if !e.Stored { // a word is not decoded
					(*all)[len(*all)-1] += fmt.Sprintf(" %q", value)
				}
			}
		}
		add(e.Path, e.Line, e.Value)
		for i, word := range e.Words {
			add(append(slices.Clip(e.Path), position(e.FirstWord+i)), word.Line, word.Value)
		}
	}
}

func streamed(text string, window int, visit func(Entry)) error {
	r := jsonReader{jsonScanner: jsonScanner{source: strings.NewReader(text)}, visit: visitor{entry: visit}, window: window}
	return r.stream(nil)
}

// FuzzStreamJSON compares the stream with the tree that an editor reads. One of the source's reads ends at edge.
func FuzzStreamJSON(f *testing.F) {
	for _, text := range []string{
		"{\"a\": {\"b\": \"x\\u00e9\\\"\"}, // c\r\n l: ['p', 2], /* d */\r e: [{name: 'N', value: 'v'}, 3, [4]]}\n{\"f\": 1}",
		`{"data": {"k": "dg==", "l": "dw=="}, "metadata": {"name": "a"}, "kind": "Secret"}`,
		`{"kind": "Secret", "stringData": {"k": "v", "l": ["w"]}}`,
		`[{"value": "v", "a": 1, "b": 2, "name": "N"}, {"EnvironmentVariables": {"A": "b"}}]`,
		`{"args": ["mysql", "-u", "a", "-pb"], "cut": "of`,
	} {
		for edge := range len(text) {
			f.Add(text, uint16(edge), uint16(1+edge*7))
		}
	}
	f.Fuzz(func(t *testing.T, text string, edge, window uint16) {
		var want, whole, inParts []string
		wantErr := Locate(JSON, []byte(text), valuesInto(&want))
		padded := strings.Repeat(" ", 64<<10-int(edge)%(len(text)+1)) + text
		if err := streamed(padded, limits.JSONWindow, valuesInto(&whole)); fmt.Sprint(err) != fmt.Sprint(wantErr) || !slices.Equal(whole, want) {
			t.Fatalf("%q with an edge at %d:\n got %q, %v\nwant %q, %v", text, edge, whole, err, want, wantErr)
		}
		err := streamed(text, max(int(window), 1), valuesInto(&inParts))
		if errors.Is(err, ErrTooLarge) {
			return
		}
		// What comes before its label is visited twice, so there may be more.
		missing := slices.DeleteFunc(slices.Clone(want), func(value string) bool { return slices.Contains(inParts, value) })
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || len(missing) > 0 || len(inParts) == len(want) && !slices.Equal(inParts, want) {
			t.Fatalf("%q with a window of %d:\n got %q, %v\nwant %q, %v", text, window, inParts, err, want, wantErr)
		}
	})
}

func TestALabelAfterItsValueInALargeObject(t *testing.T) {
	const window = 2000
	fields := strings.Repeat(`"a": "", `, window/10)
	for name, test := range map[string]struct {
		text, want string
		wantErr    error
	}{
		"a name":                  {`{"value": "v", ` + fields + `"name": "N"}`, "1 value=v as N", nil},
		"a kind":                  {`{"data": {"k": "dg=="}, ` + fields + `"kind": "Secret"}`, "1 data.k=v (stored)", nil},
		"before large data":       {`{"kind": "Secret", "data": {` + fields + `"k": "dg=="}}`, "1 data.k=v (stored)", nil},
		"after large data":        {`{"data": {` + fields + `"k": "dg=="}, "kind": "Secret"}`, "1 data.k=dg==", ErrTooLarge},
		"after large other data":  {`{"data": {` + fields + `"k": "v"}, "kind": "List"}`, "1 data.k=v", nil},
		"a large value, no label": {`{"value": [{` + fields + `"k": "v"}]}`, "1 value[0].k=v", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			err := streamed(test.text, window, func(e Entry) { got = append(got, describe(e)) })
			if !errors.Is(err, test.wantErr) || !slices.Contains(got, test.want) {
				t.Errorf("%.40s…: got %q, %v; want %q, %v", test.text, got, err, test.want, test.wantErr)
			}
		})
	}
}

func TestStreamJSONGoesOnAfterAStringThatIsTooLong(t *testing.T) {
	var got []string
	text := `{"a": "` + strings.Repeat(`xxxxxxx\"\\`, 3*limits.ParseSize/10) + "\",\n\"b\": \"v\"}"
	err := StreamJSON(strings.NewReader(text), func(e Entry) { got = append(got, describe(e)) }, nil)
	if want := []string{"2 b=v"}; !errors.Is(err, ErrTooLarge) || !slices.Equal(got, want) {
		t.Errorf("got %.40q, %v; want %q, %v", got, err, want, ErrTooLarge)
	}
}

func TestStreamJSONReturnsItsSourcesError(t *testing.T) {
	source := io.MultiReader(strings.NewReader(`{"a": 1}`), iotest.ErrReader(io.ErrClosedPipe))
	if err := StreamJSON(source, func(Entry) {}, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want %v", err, io.ErrClosedPipe)
	}
}
