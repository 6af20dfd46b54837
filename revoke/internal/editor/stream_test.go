package editor

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// inChunks takes the way of a large file, with chunks of any size.
func inChunks(t failer, s *Editor, text string, chunkSize int) ([]byte, error) {
	t.Helper()
	patches, _, err := s.blanksInChunks(context.Background(), fileAt("a.log"), strings.NewReader(text), int64(len(text)), int64(chunkSize))
	return patched(t, []byte(text), patches), err
}

var texts = []struct{ template, want string }{
	{"a <GH> b\r\n<OPAQUE>", "a █ b\r\n█"},
	{"ls\n\x00\x00\x00\xff\x83\xa3 <GH>\n", "ls\n\x00\x00\x00\ufffd\ufffd\ufffd █\n"},
	{"\x1b[31m<GH>\x1b[0m\n", "\x1b[31m█\x1b[0m\n"},
	{`{"a":"x\n<AWS|escape>\n\"<GH>\""}`, `{"a":"x\n█\n\"█\""}`},
	{"GET /?a=b%20c&p=<AWS|percent>&d=1", "GET /?a=b%20c&p=█&d=1"},
	{"<GH>,<GH|decoy>,<GH>", "█,ghp_…,█"},
	{"Authorization: Basic <OPAQUE|login|base64>\n", "Authorization: Basic YWdlbnQ6eHh4eHh4…\n"},
	{"AUTH_TOKEN=<GH|login|base64>\n", "AUTH_TOKEN=" + "YWdlbnQ6eHh4eHh4…\n"},
	{"a \x1b[1mghp_<OPAQUE|decoy> \x1b[0m<OPAQUE>\x1b[K\n", "a \x1b[1mghp_… \x1b[0m█\x1b[K\n"},
}

func TestBlanksCoverTheValueAndNoMore(t *testing.T) {
	for _, c := range texts {
		text, keys := filled(c.template)
		whole, err := blanked(t, editorOf(keys...), "a.log", text)
		chunked, errInChunks := inChunks(t, editorOf(keys...), text, 7)
		if err != nil || errInChunks != nil || !fits(whole, c.want) || !bytes.Equal(whole, chunked) {
			t.Errorf("%q:\ngot %q, %v\nand %q, %v", c.template, whole, err, chunked, errInChunks)
		}
	}
}

func TestACopyOfAPrivateKeyKeepsWhatStandsBetweenItsLines(t *testing.T) {
	_, keys := filled("<PEM>")
	var numbered, want []string
	for i, line := range strings.Split(keys[0], "\n") {
		prefix := strconv.Itoa(i+1) + `\t`
		numbered, want = append(numbered, prefix+line), append(want, prefix+strings.Repeat("x", len(line)))
	}
	got, err := blanked(t, editorOf(keys...), "a.jsonl", `{"read":"`+strings.Join(numbered, `\n`)+`"}`)
	if err != nil || strings.ReplaceAll(string(got), "xxx_", "xxxx") != `{"read":"`+strings.Join(want, `\n`)+`"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestALongValueIsBlankedInAnyWrapping(t *testing.T) {
	value := mint.Opaque(1500) + "/" + mint.Opaque(1500)
	s := editorOf(value)
	for _, w := range wrappings {
		out, err := blanked(t, s, "a.log", "got "+w.wrap("("+value+")"))
		got, errInside := w.unwrap(strings.TrimPrefix(string(out), "got "))
		if err != nil || errInside != nil || !fits([]byte(got), "(█)") {
			t.Errorf("%s: %v, %v", w.name, err, errInside)
		}
	}
}

func TestAValueAfterABackslashIsNotTakenForAnEscape(t *testing.T) {
	_, keys := filled("<OPAQUE>")
	value := "t" + keys[0]
	if got, err := blanked(t, editorOf(value), "a.jsonl", `{"path":"C:\\`+value+`"}`); err != nil || !fits(got, `{"path":"C:\\█"}`) {
		t.Errorf("got %s, %v", got, err)
	}
}

// A wrapping is an encoding, with the library's way back.
type wrapping struct {
	name   string
	wrap   func(string) string
	unwrap func(string) (string, error)
}

func inBase64(name string, encoding *base64.Encoding) wrapping {
	return wrapping{name, func(text string) string { return encoding.EncodeToString([]byte(text)) }, func(text string) (string, error) {
		decoded, err := encoding.DecodeString(text)
		return string(decoded), err
	}}
}

func inJSON(name string, escapes ...string) wrapping {
	return wrapping{name, func(text string) string {
		encoded, _ := json.Marshal(text) // a string always can be
		return strings.NewReplacer(escapes...).Replace(string(encoded))
	}, func(text string) (decoded string, err error) {
		err = json.Unmarshal([]byte(text), &decoded)
		return decoded, err
	}}
}

var wrappings = []wrapping{
	inJSON("JSON"), inJSON("ASCII JSON", "/", `\/`, "é", `\u00e9`, "+", `\u002B`),
	inBase64("base64", base64.StdEncoding), inBase64("base64url", base64.RawURLEncoding), {"percent", url.QueryEscape, url.QueryUnescape},
}

func TestWhatIsRoundABlankStillDecodes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		_, keys := filled("<OPAQUE>")
		value := keys[0][:20] + rapid.StringMatching(`[/+&é"=%]{0,2}`).Draw(t, "symbols") + "Z" + keys[0][20:]
		around := rapid.StringMatching(`[a-z.]{0,5}`)
		before, after := "see"+around.Draw(t, "before")+"(", ")and"+around.Draw(t, "after")
		layers := rapid.SliceOfN(rapid.IntRange(0, len(wrappings)-1), 1, 2).Draw(t, "layers")
		text := before + value + after
		for _, layer := range layers {
			text = wrappings[layer].wrap(text)
		}
		s := editorOf(value)
		if len(s.known.Find([]byte(text))) == 0 {
			t.Skip("no sweep would find it")
		}
		out, err := inChunks(t, s, text, rapid.IntRange(20, 200).Draw(t, "chunk"))
		got := string(out)
		for i := len(layers) - 1; i >= 0 && err == nil; i-- {
			got, err = wrappings[layers[i]].unwrap(got)
		}
		// An escaped character of base64 is longer than the one that would take its place.
		if errors.Is(err, errOtherLength) && strings.HasPrefix(wrappings[layers[0]].name, "base64") && strings.ContainsAny(text, `\%`) {
			return
		}
		if err != nil || !fits([]byte(got), before+"█"+after) {
			t.Fatalf("%q became %q, which says %q: %v", text, out, got, err)
		}
	})
}

func TestALargeFileLosesEveryCopyAndKeepsOtherKeys(t *testing.T) {
	token, kept := mint.GitHub(), mint.GitHub()
	const padding = 997 // so that the copies meet the edges of chunks at all sorts of offsets
	line := `{"text":"` + strings.Repeat(". ", padding/2) + token + " " + kept + `"}` + "\n"
	count := formats.MaxSize/len(line) + 100
	text := strings.Repeat("\n", 1<<20-len(line)+60) + strings.Repeat(line, count)
	patches, _, err := editorOf(token).Blanks(context.Background(), fileAt("a.jsonl"), strings.NewReader(text), int64(len(text)))
	if got := patched(t, []byte(text), patches); err != nil || string(got) != strings.ReplaceAll(text, token, strings.Repeat("x", len(token))) {
		t.Errorf("%d patches for %d copies, %v", len(patches), count, err)
	}
}

func TestAGuessableValueInJSONThatIsTooLargeToEditIsLeftToAPerson(t *testing.T) {
	token, file := mint.GitHub(), fileAt("a.json")
	file.Format = formats.JSON
	for name, filler := range map[string]string{
		"too many bytes":  strings.Repeat(" ", formats.MaxSize),
		"too many values": strings.Repeat("1,", limits.ParsedValues),
	} {
		t.Run(name, func(t *testing.T) {
			text := `["` + token + `",` + filler + `{"password": "hunter"}]`
			patches, _, err := editorOf(token, "hunter").Blanks(t.Context(), file, strings.NewReader(text), int64(len(text)))
			if !errors.Is(err, errNoSafeEdit) {
				t.Errorf("got %d patches and %v, want %v", len(patches), err, errNoSafeEdit)
			}
		})
	}
}

func TestAValueIsBlankedAtEachOffsetFromTheEdgeOfAChunk(t *testing.T) {
	const chunk = 2 * limits.Overlap
	line, keys := filled("<GH> <OPAQUE|login|base64>\n")
	s := editorOf(keys...)
	want, _ := blanked(t, s, "a.log", line)
	for inFirst := 0; inFirst <= len(line); inFirst += 3 {
		padding := strings.Repeat("\n", chunk-inFirst)
		if got, err := inChunks(t, s, padding+line+padding, chunk); err != nil || string(got) != padding+string(want)+padding || string(want) == line {
			t.Fatalf("with %d bytes in the first chunk: %q, %v", inFirst, bytes.TrimSpace(got), err)
		}
	}
}

func TestBlanksGivesNoPatchesForAFileThatItCouldNotReadToTheEnd(t *testing.T) {
	token := mint.GitHub()
	for _, size := range []int64{100, 2 * formats.MaxSize} {
		patches, _, err := editorOf(token).Blanks(context.Background(), fileAt("a.log"), strings.NewReader(token), size)
		if !errors.Is(err, io.ErrUnexpectedEOF) || patches != nil {
			t.Errorf("got %v, %v", patches, err)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, _, err := editorOf(token).Blanks(ctx, fileAt("a.log"), strings.NewReader(token), int64(len(token))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAValueThatIsPartOfAnotherKeyStays(t *testing.T) {
	_, keys := filled("<OPAQUE>")
	text := "KEPT_TOKEN=" + keys[0] + mint.Opaque(20)
	if got, err := inChunks(t, editorOf(keys...), text, 30); err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
	if edit, err := editorOf(keys...).Document(fileAt(".env"), []byte(text)); err != nil || string(edit.Data) != text || edit.count(InAnother) != 1 {
		t.Errorf("got %q, %v, %v", edit.Data, edit, err)
	}
}

func TestAConfigThatCanOnlyBeChangedInPlaceGetsFillerOrNothing(t *testing.T) {
	long, short := mint.Opaque(40), "postgres"
	if got, err := blanked(t, unlisted(long), ".env", "A_TOKEN="+long+"\nU=a://u:"+long+"@h\n"); err != nil || !fits(got, "A_TOKEN=▒\nU=a://u:▒@h\n") {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := blanked(t, unlisted(short), ".env", "DB_PASSWORD=postgres\n"); !errors.Is(err, errNoSafeEdit) {
		t.Errorf("a value with no room for filler: got %q, %v", got, err)
	}
}

func TestAValueIsBlankedWholeThoughItsStartIsAValueToo(t *testing.T) {
	start := mint.Opaque(16)
	whole := start + "&" + mint.Opaque(30) + "^*"
	got, err := blanked(t, editorOf(start, whole), "a.log", "run SECRET_KEY="+whole+" now\n")
	if want := "run SECRET_KEY=" + strings.Repeat("x", len(whole)) + " now\n"; err != nil || string(got) != want {
		t.Errorf("%d of %d bytes are blank: %v", bytes.Count(got, []byte("x")), len(whole), err)
	}
}
