package extract

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules"
)

// HeadSize is how much of a file's start tells its format.
const HeadSize = 4 << 10

// FormatOf returns the format in which a file is parsed, or "" for none.
func FormatOf(file places.File, head []byte) formats.Format {
	return cmp.Or(file.Format, formats.Detect(file.Name, head[:min(len(head), HeadSize)]))
}

// Document reads a whole file: by its entries if it has a format, and as text
// for what they leave out.
func (x *Extractor) Document(file places.File, data []byte) *Result {
	return x.newReading(file).document(data)
}

// Store reads what an encrypted store of secrets held.
func (x *Extractor) Store(file places.File, plaintext []byte) *Result {
	file.Name, file.Format = "", cmp.Or(file.Format, formats.Detect("", plaintext), formats.YAML)
	r := x.newReading(file)
	r.stored = true
	result := r.document(plaintext)
	for _, found := range result.Values {
		for i := range found.Locations {
			found.Locations[i].Line = 0
		}
	}
	return result
}

func (r *entryReader) document(data []byte) *Result {
	var known []rules.Match
	if r.Known != nil {
		if known = r.Known.Find(data); len(known) == 0 && !r.forEditor {
			return r.result
		}
	}
	r.file.Format = FormatOf(r.file, data)
	r.launches = Launches(r.file)
	allParsed := false
	if e, ok := r.bareValue(data); ok {
		r.search(e, nil)
	} else if r.file.Format != "" {
		allParsed = r.parse(data)
	}
	r.pointFromFolders()
	lines := formats.LineCounter[[]byte]{Text: data}
	binary := isBinary(data)
	matches, _ := r.byRules(data)
	for _, m := range append(matches, known...) {
		location := Location{Name: m.Name, Encoding: m.Encoding}
		if !binary {
			location.Line = lines.At(m.Start)
		}
		covered := r.parsed.covers(location.Line, m, allParsed)
		// A second copy on a line adds nothing to a report, but has to be edited too.
		if r.forEditor && (!covered || m.Kind == "" || r.parsed.values[onLine{location.Line, m.Value.Reveal()}]) {
			r.sightings = append(r.sightings, InText(r.whole, m, location))
		}
		if !covered {
			r.add(m, location)
			r.parsed.noteValue(location.Line, m.Value.Reveal())
		}
	}
	return r.result
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), HeadSize)], 0) >= 0 }

// Launches reports whether a file says how programs are started.
func Launches(file places.File) bool {
	return slices.Contains([]formats.Format{formats.Unit, formats.Crontab, formats.CronDir, formats.Plist}, file.Format) ||
		file.Tool == "pm2" || file.Format == formats.INI && strings.Contains(file.Name, "supervisor")
}

// notBare recognises the one-line files that have a syntax: an assignment, JSON, or an account with its hash.
var notBare = regexp.MustCompile(`^(?:export |[\w.-]+ ?=[^=]|[\w-]+: |[{\[<#]|[^:]*:[$!*{x])`)

// bareValue reads a file that is one secret and nothing else, as its place or its name says.
func (r *entryReader) bareValue(data []byte) (formats.Entry, bool) {
	whole := formats.Site{At: origin.Span{End: len(data)}, Source: origin.Offset(len(data) - len(bytes.TrimLeftFunc(data, unicode.IsSpace)))}
	if data = bytes.TrimSpace(data); bytes.ContainsAny(data, "\n\x00") || notBare.Match(data[:min(len(data), HeadSize)]) {
		return formats.Entry{}, false
	}
	name := strings.TrimPrefix(path.Base(r.file.Name), ".")
	e := formats.Entry{Name: strings.TrimSuffix(name, ".txt"), Value: string(data), Line: 1, Site: whole}
	switch r.file.Bare {
	case "":
		e.Stored = classify.NamesSecretMap(path.Base(path.Dir(r.file.Name)))
		return e, (e.Stored || classify.Name(e.Name) != classify.None) && !strings.Contains(e.Value, " ") && formats.Detect(r.file.Name, nil) == "" &&
			!strings.Contains(r.file.Name, ".git/") // a branch can be called "fix-token"
	case "*":
		e.Stored, e.Secret = true, !classify.NamesNoSecret(e.Name) && !classify.IsHarmless(e.Value)
	default:
		e.Name = r.file.Bare
		e.Secret = classify.Name(e.Name) > classify.Hint && !classify.IsHarmless(e.Value)
		e.Stored = !e.Secret
	}
	return e, true
}
