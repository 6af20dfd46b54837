package extract

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file reads a word that starts like NAME=value, but is more than that: the lines of a file, a command or a pattern.

// nextLine is what shows that a value has ended with its line. The last line of base64 is no setting.
const nextLine = `(?:$|[#\[]|(?:export )?(?:[A-Za-z_][\w.]*=[^=\s\\]|[A-Z][A-Z_]{3,}=))`

var (
	settingEnd        = lazy.Regexp(`(\r?\n\s*)` + nextLine)
	escapedSettingEnd = lazy.Regexp(`((?:\r?\n\s*|(?:\\r)?\\n)+)` + nextLine)
	settingStart      = lazy.Regexp(`^(?:export )?(` + assignedName + `)=`)
	plainlyQuoted     = lazy.Regexp(`^(?:"[^"]*"|'[^']*')$`)
	startsWithClass   = lazy.Regexp(`^\w+=\(?\[[^\]]+\]+\\?[*+{]`)
)

// isPattern recognises the last word of grep 'A_TOKEN=[a-z0-9]+'.
func (c *command) isPattern(word string) bool {
	return c.runs("grep", "egrep", "rg") && startsWithClass().MatchString(word)
}

// longWord reads e as the whole word that it was cut from, and reports false if that is only a name and its value.
func (r *entryReader) longWord(c *command, e, word formats.Entry, isLast bool) bool {
	if !setsSecret(e, word.Value) {
		return false
	}
	if isLast && c.isRemoteCommand(e) {
		r.within(word, formats.Shell)
		return true
	}
	settings := c.settingsIn(word.Value)
	if settings != nil {
		r.settings(word, settings)
	}
	return settings != nil
}

// setsSecret reports whether e has a secret's name from the start of its word.
func setsSecret(e formats.Entry, word string) bool {
	return strings.HasPrefix(word, e.Name+"=") && !strings.HasPrefix(word, "-") && classify.Name(e.Name) != classify.None
}

// isRemoteCommand is for the last word, as of ssh host 'PGPASSWORD=… psql'.
func (c *command) isRemoteCommand(e formats.Entry) bool {
	end := strings.IndexAny(e.Value, " \n")
	isWholeCommand := c.runs("ssh") && !c.afterSetter && !strings.HasPrefix(c.previous, "-")
	// As shell, a password with a "$" in it would be missed.
	return isWholeCommand && e.Variable && end > 0 && !strings.Contains(e.Value[1:end], "$")
}

// settingsIn returns where the settings of a word are, or nil if all that follows its first name is the value.
func (c *command) settingsIn(word string) (settings []origin.Span) {
	prints, ends := c.runs("echo", "printf") || c.previous == formats.Piped, settingEnd()
	if prints {
		ends = escapedSettingEnd()
	}
	start := 0
	for _, at := range ends.FindAllStringSubmatchIndex(word, -1) {
		settings, start = append(settings, origin.Span{Start: start, End: at[2]}), at[3]
	}
	if _, value, _ := strings.Cut(word, "="); settings == nil && (!prints || !plainlyQuoted().MatchString(value)) {
		return nil
	}
	return append(settings, origin.Span{Start: start, End: len(word)})
}

// settings reads each as if it were a word of its own.
func (r *entryReader) settings(word formats.Entry, settings []origin.Span) {
	lines := r.linesIn(word)
	r.enclosing = append(r.enclosing, word)
	for _, at := range settings {
		e := word
		e.Line += lines.At(at.Start) - 1
		if named := settingStart().FindStringSubmatch(word.Value[at.Start:at.End]); named != nil {
			e.Name, e.Variable, e.Path = named[1], classify.IsEnvName(named[1]), append(slices.Clip(word.Path), named[1])
			at.Start += len(named[0])
		}
		if plainlyQuoted().MatchString(word.Value[at.Start:at.End]) {
			at.Start, at.End = at.Start+1, at.End-1
		}
		e.SetText(word.Text().Slice(at.Start, at.End))
		e.Expands = word.Expands && strings.Contains(e.Value, "$")
		r.entry(e)
	}
	r.enclosing = r.enclosing[:len(r.enclosing)-1]
}
