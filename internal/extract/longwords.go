package extract

import (
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/lazy"
	"github.com/keysweep/keysweep/internal/naming"
)

// This file reads a word that starts like NAME=value, but is more than that: the lines of a file, a command or a pattern.

var (
	quotedValue     = lazy.Regexp(`^("(?:[^"\\]|\\.)*"|'[^']*')(?:$|\s|\\n)`)
	nextSetting     = lazy.Regexp(`\n\s*(?:#|(?:export )?[A-Za-z_][\w.]*=(?:[^=\s]|\n\w+=))`)
	startsWithClass = lazy.Regexp(`^\w+=\(?\[[^\]]+\]+\\?[*+{]`)
)

// isPattern spots the last word of grep 'A_TOKEN=[a-z0-9]+'.
func (c *command) isPattern(word string) bool {
	return c.runs("grep", "egrep", "rg") && startsWithClass().MatchString(word)
}

// isRemoteCommand spots the last word of ssh host "PGPASSWORD=… psql".
func (c *command) isRemoteCommand(e formats.Entry, word string) bool {
	return e.Variable && c.runs("ssh") && strings.ContainsAny(word, " \n") && strings.HasPrefix(word, e.Name+"=")
}

// firstSetting returns the length of such a word's first setting, or 0 if all that follows the name is the value.
func (c *command) firstSetting(e formats.Entry, word string) int {
	value, isPair := strings.CutPrefix(word, e.Name+"=")
	if !isPair || naming.Classify(e.Name) == naming.None || e.Name[0] == '-' {
		return 0
	}
	nameSize, prints := len(word)-len(value), c.runs("echo", "printf") || c.previous == formats.Piped
	if quoted := quotedValue().FindStringSubmatch(value); quoted != nil && (prints || strings.Contains(value, "\n")) {
		return nameSize + len(quoted[1])
	}
	end := -1
	if nextSetting().MatchString(value) {
		end = strings.IndexByte(value, '\n')
	} else if c.runs("printf") || prints && (c.previous == "-e" || c.previous == formats.Piped) {
		end = strings.Index(value, `\n`)
	}
	if end < 0 || strings.Contains(value[:end], "-----BEGIN") {
		return 0
	}
	return nameSize + end
}

// settings parses the first length bytes of a word, and searches the rest as it would be after any other name.
func (r *reading) settings(e formats.Entry, length int) {
	r.withinStart(e, length, formats.Dotenv)
	e.Line, e.Value = e.Line+strings.Count(e.Value[:length], "\n"), e.Value[length:]
	r.value(e)
}
