package extract

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// An entryReader judges the entries of one source.
type entryReader struct {
	Extractor
	file   places.File
	result *Result
	// launches says that the source starts programs, so that the files in its commands matter.
	launches bool
	// stored says that all of the source is a store of secrets.
	stored bool
	// ofRecords says that the source is a database in which an agent runtime keeps its records.
	ofRecords bool
	// enclosing are the entries within whose values the reading now is, outermost first.
	enclosing []formats.Entry
	// variables lets a pointer such as "$DIR/env" be resolved.
	variables map[string]string
	// folders are those that the source changes to.
	folders []string
	// latestFolder is where the last cd went, and afterCD has the relative pointers with the one that came before each.
	latestFolder string
	afterCD      []pointerInFolder
	seenAfterCD  map[pointerInFolder]bool
	parsed       parsedLines
	// lastCommand is how the last list has ended, for one that comes in parts.
	lastCommand command
	// inLargeParse says that this reading holds largeParse.
	inLargeParse bool
	// forEditor asks for sightings in whole.
	forEditor bool
	whole     string
	sightings []Sighting
}

func (x *Extractor) newReading(file places.File) *entryReader {
	result, own := &Result{}, *x
	own.Rules = x.Rules.OnLimit(result.cutByRules)
	if x.Known != nil {
		own.Known = x.Known.OnLimit(func(limit rules.Limit) {
			if limit == rules.TooAlike { // the others are for the rules to report, or for a text that is cut into chunks
				result.cutByRules(limit)
			}
		})
	}
	return &entryReader{Extractor: own, file: file, result: result}
}

// Environment reads a process's NAME=value pairs.
func (x *Extractor) Environment(pairs []string) *Result {
	r := x.newReading(places.File{})
	r.launches = true
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok { // a process that sets its title writes over its environment
			name, value = "", pair
		}
		r.entry(formats.Entry{Path: []string{name}, Name: name, Value: value, Variable: true})
	}
	return r.result
}

// Command reads a process's arguments.
func (x *Extractor) Command(argv []string) *Result {
	r := x.newReading(places.File{})
	r.launches = true
	if len(argv) == 1 { // a title, or all arguments in one string
		argv = strings.Fields(argv[0])
	}
	entry := formats.Entry{Path: []string{"argv"}}
	for _, argument := range argv {
		entry.Words = append(entry.Words, formats.Word{Value: argument})
	}
	r.entry(entry)
	return r.result
}

func (r *entryReader) entry(e formats.Entry) {
	if e = withShortNames(e); e.Words != nil {
		r.words(e)
		return
	}
	if r.file.Format == formats.Unit && e.Name == "SetCredentialEncrypted" {
		r.sealedCredential(e)
		return
	}
	r.noteSetting(e)
	r.value(e)
}

// noteSetting keeps what an entry says besides its secrets.
func (r *entryReader) noteSetting(e formats.Entry) {
	r.result.Clues.AddSetting(e.Name, e.Value, fallback.IsOwnFile(r.file.Name))
	switch e.Name {
	case "DOPPLER_PROJECT":
		r.result.Project = e.Value
	case "DOPPLER_CONFIG":
		r.result.Config = e.Value
	case "User", "UserName", "user":
		if r.launches && len(r.result.Users) < limits.Locations {
			r.result.Users = append(r.result.Users, e.Value)
		}
	}
	r.pointerInEntry(e)
}

// value searches one named value.
func (r *entryReader) value(e formats.Entry) {
	r.parsed.noteName(e.Line, e.Name)
	const shortest = 3
	if len(e.Value) < shortest {
		return
	}
	e = unwrapped(e)
	var seenWithin map[string]bool
	if start := strings.TrimSpace(e.Value); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		seenWithin = r.within(e, formats.JSON)
	} else if e.Name == "command" && !r.file.Sample && strings.Contains(start, " ") {
		seenWithin = r.within(e, formats.Shell)
	}
	r.search(e, seenWithin)
}

// search records the credentials in a value, but for those in skip.
func (r *entryReader) search(e formats.Entry, skip map[string]bool) {
	field := r.fieldOf(e)
	matches := r.Rules.FindField(field)
	// Some vendors' shapes are known only by the name before them.
	if len(matches) > 0 && r.isLookupKey(field) && !slices.ContainsFunc(matches, func(m rules.Match) bool { return !classify.IsGenericKind(m.Kind) }) {
		field.Name = ""
		matches = r.Rules.FindField(field)
	}
	if r.Known != nil {
		matches = append(matches, r.Known.Find([]byte(e.Value))...)
	}
	if len(matches) == 0 {
		matches = r.sought(e)
	}
	var lines formats.LineCounter[string]
	if len(matches) > 0 {
		lines = r.linesIn(e)
	}
	for _, m := range matches {
		if skip[m.Value.Reveal()] {
			continue
		}
		location := Location{Line: e.Line + lines.At(m.Start) - 1, Field: formats.Field(e.Path), Name: e.Name, Encoding: m.Encoding}
		// A variable names all that is in it, unless it holds further variables.
		if m.Name != "" && (e.Name == "" || m.Start > 0 && (classify.IsEnvName(m.Name) || classify.Name(m.Name) != classify.None && classify.Name(e.Name) == classify.None && !e.Variable)) {
			location.Name = m.Name
			if isSecondVariable(e, m) { // the field alone would let an inventory's entry for the first take it
				location.Field += "." + m.Name
			}
		}
		if e.Base64 {
			location.Encoding = "base64"
		}
		if r.forEditor {
			s := sight(e, m, location)
			if s.Parsed = true; len(r.enclosing) > 0 {
				s.At = r.enclosing[0].At
			}
			r.sightings = append(r.sightings, s)
		}
		r.add(m, location)
		r.parsed.noteValue(location.Line, m.Value.Reveal())
	}
}

// isLookupKey reports whether a field may be one by which a runtime finds a record. Its secrets have names that say so.
func (r *entryReader) isLookupKey(field rules.Field) bool {
	return r.ofRecords && field.Setting != rules.AsSecret && classify.NamesLookupKey(field.Name) &&
		!classify.MayHoldSecrets(field.Name) && !slices.ContainsFunc(field.Parents, classify.MayHoldSecrets)
}

// linesIn counts no lines in a value whose line ends are not the file's own.
func (r *entryReader) linesIn(e formats.Entry) formats.LineCounter[string] {
	if len(r.enclosing) > 0 || e.Line <= 0 || r.file.Format == formats.JSON || e.Base64 {
		return formats.LineCounter[string]{}
	}
	return formats.LineCounter[string]{Text: e.Value}
}

// isSecondVariable recognises the value of B_KEY in "A_KEY=… B_KEY=…".
func isSecondVariable(e formats.Entry, m rules.Match) bool {
	return e.Variable && classify.Name(e.Name) != classify.None && strings.HasSuffix(e.Value[:min(m.Start, len(e.Value))], m.Name+"=")
}

func (r *entryReader) add(m rules.Match, location Location) {
	if r.file.Test && m.Kind == rules.KindSecret && classify.NamesDerivedKey(location.Name) && classify.IsHex(m.Value.Reveal()) { // a cipher's test vector
		return
	}
	if m.Kind != "" && classify.IsGenericKind(m.Kind) && r.file.Kind != "" {
		m.Kind = r.file.Kind
	}
	r.result.add(m.Value, m.Kind, r.wanted(location.Name, m.Value), location)
}

func (x *Extractor) wanted(name string, value secret.Value) string {
	if x.Wanted == nil {
		return ""
	}
	return x.Wanted(name, value)
}

// sought returns an entry's value if it is looked for, though no rule calls it a credential.
func (r *entryReader) sought(e formats.Entry) []rules.Match {
	if r.Sought == nil || e.Expands || r.file.Sample {
		return nil
	}
	value := strings.TrimSpace(e.Value)
	// What follows a random word on its line is a remark or a command.
	if at := strings.IndexAny(value, " \t"); at > 0 && !strings.Contains(value, "\n") && classify.IsUnguessable(value[:at]) &&
		r.Sought(e.Name, secret.New(value[:at])) {
		value = value[:at]
	} else if !r.Sought(e.Name, secret.New(value)) {
		return nil
	}
	if classify.IsReference(value) || classify.IsPlaceholder(value) || classify.IsPath(value) {
		return nil
	}
	// What a removal leaves under the key's name is no key, unless it is sought by its fingerprint.
	if (classify.HasFiller(value) || isOnlyAnAddress(value)) && !r.Sought("", secret.New(value)) {
		return nil
	}
	start := strings.Index(e.Value, value)
	return []rules.Match{{Value: secret.New(value), Start: start, End: start + len(value)}}
}

// within reads a value that is itself JSON or a script, and returns the values that it found there.
func (r *entryReader) within(outer formats.Entry, format formats.Format) map[string]bool {
	if len(r.enclosing) >= limits.NestedDocuments {
		r.notParsedWithin()
		return nil
	}
	whole, inner := r.result, &Result{}
	r.result = inner
	r.enclosing = append(r.enclosing, outer)
	// What does not parse is searched as text by the caller.
	err := r.readEntries(format, []byte(outer.Value), func(e formats.Entry) {
		e.Path, e.Line, e.Base64 = slices.Concat(outer.Path, e.Path), outer.Line, e.Base64 || outer.Base64
		e.Source = e.Source.Then(outer.Source)
		for i := range e.Words {
			e.Words[i].Line, e.Words[i].Source = outer.Line, e.Words[i].Source.Then(outer.Source)
		}
		r.entry(e)
	})
	r.enclosing = r.enclosing[:len(r.enclosing)-1]
	if r.result = whole; formats.IsLimit(err) {
		r.notParsedWithin()
	}
	for _, pointer := range inner.Pointers {
		whole.point(pointer)
	}
	whole.cut(inner.Cuts())
	whole.Clues.Merge(&inner.Clues)
	seen := map[string]bool{}
	for _, found := range inner.Values {
		seen[found.Value.Reveal()] = true
		for _, location := range found.Locations {
			whole.add(found.Value, found.Kind, found.Wanted, location)
		}
	}
	return seen
}

func (r *entryReader) notParsedWithin() {
	if !r.isFreeText() {
		r.result.cut(tooNested)
	}
}

// isFreeText reports whether even the fields of the source count for no more than prose.
func (r *entryReader) isFreeText() bool {
	return r.file.Sample || r.file.Role == places.Transcript || r.file.Role == places.Log
}

// fieldOf says how much the place of an entry counts for.
func (r *entryReader) fieldOf(e formats.Entry) rules.Field {
	field := rules.Field{Parents: e.Path[:max(len(e.Path)-1, 0)], Name: e.Name, Value: secret.New(e.Value), Setting: rules.InConfig}
	inScript := r.file.Format == formats.Shell || r.file.Format == formats.History
	switch {
	case r.isFreeText():
		field.Setting = rules.InText
	case e.Secret || r.file.HoldsSecretAt(e.Path) && !classify.NamesNoSecret(e.Name):
		field.Setting = rules.AsSecret
	case e.Stored || r.stored:
		field.Setting, field.Parents = rules.InVariable, []string{"secrets"}
	case e.Variable && (!inScript || classify.IsEnvName(e.Name)), r.file.Role == places.Login:
		field.Setting = rules.InVariable
	}
	// The name says nothing of what is left of a value when its expansions are unknown.
	if e.Expands && !strings.Contains(e.Value, "${") {
		field.Name, field.Parents, field.Setting = "", nil, min(field.Setting, rules.InConfig)
	}
	return field
}
