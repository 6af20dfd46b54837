// Package formats turns the bytes of a config file into its entries, and takes
// entries out again. It knows syntax only: it opens no path, and does not judge
// what is a secret. Start at Parse, Locate and Remove.
package formats

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A Format names a file syntax.
type Format string

// The formats that Parse reads.
const (
	Dotenv  Format = "dotenv"  // also systemd's EnvironmentFile and /etc/environment
	Shell   Format = "shell"   // sh, bash and zsh scripts and start-up files
	Fish    Format = "fish"    // config.fish and fish_variables
	History Format = "history" // bash, zsh and fish histories
	Crontab Format = "crontab"
	CronDir Format = "cron.d" // a crontab whose jobs name their user
	HCL     Format = "hcl"
	JSON    Format = "json" // with comments, trailing commas and the rest of JSON5
	YAML    Format = "yaml"
	TOML    Format = "toml"
	INI     Format = "ini"  // also git config, .npmrc, .properties and "name value" .conf files
	Unit    Format = "unit" // systemd units and drop-ins
	Plist   Format = "plist"
	Netrc   Format = "netrc"
	Pgpass  Format = "pgpass"
	// Loose takes what it can from JSON, YAML or TOML that does not parse.
	Loose Format = "loose"
)

// An Entry is one thing that a file says: a name with a value, or a command.
type Entry struct {
	// Path leads from the top of the file to the entry. A list position is an
	// element of its own, such as "[2]". It is valid only during the visit.
	Path []string
	// Name is what the value is called: usually the last key of Path.
	Name string
	// Value is the text that a program would get: unquoted and unescaped.
	// What a shell would expand is left as written, as in "${HOME}/x".
	Value string
	// Expands says that Value holds such an expansion, so it is no literal.
	Expands bool
	// Variable says that the entry sets an environment or shell variable.
	Variable bool
	// Secret says that the syntax itself makes the value one, as in .netrc.
	Secret bool
	// Stored says that it stands in a store of secrets, such as a Kubernetes
	// Secret, among settings that are none.
	Stored bool
	// Base64 says that the format keeps the value in base64, which has been undone.
	Base64 bool
	// Words is set, in place of Value, for a command and for a list of strings.
	Words []Word
	// FirstWord is not 0 where Words go on from those of the entry before, as a very long JSON list comes in parts. Locate gives it whole.
	FirstWord int
	// Document counts the YAML documents before the entry's own.
	Document int
	// Line is where the value starts, from 1; 0 in a binary file.
	Line int
	Site
}

// A Word is one argument of a command, or one string of a list.
type Word struct {
	Value   string
	Expands bool
	Line    int
	Site
}

// Format keeps values out of anything printed.
func (e Entry) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "entry at line %d", e.Line) }

// Format keeps values out of anything printed.
func (w Word) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "word at line %d", w.Line) }

// Field writes a path as one string, such as "mcpServers.search.args[2]".
func Field(path []string) string {
	var field strings.Builder
	for i, step := range path {
		if i > 0 && !strings.HasPrefix(step, "[") {
			field.WriteByte('.')
		}
		field.WriteString(step)
	}
	return field.String()
}

func position(i int) string { return "[" + strconv.Itoa(i) + "]" }

// IsPosition reports whether a step of a path is a position in a list.
func IsPosition(step string) bool {
	return strings.HasPrefix(step, "[") && strings.Trim(step, "[0123456789]") == ""
}

// WithoutPositions returns a copy of a path with only its keys.
func WithoutPositions(path []string) []string {
	return slices.DeleteFunc(slices.Clone(path), IsPosition)
}

// IsWithin reports whether path is outer, or leads on from it.
func IsWithin(path, outer []string) bool {
	return len(path) >= len(outer) && slices.Equal(path[:len(outer)], outer)
}

func variable(name string, value origin.Text, line int, site Site) Entry {
	site.Source = value.Source
	return Entry{Path: []string{name}, Name: name, Value: value.String, Variable: true, Line: line, Site: site}
}

// Text returns the value with its source.
func (e Entry) Text() origin.Text { return origin.Text{String: e.Value, Source: e.Source} }

func (w Word) text() origin.Text { return origin.Text{String: w.Value, Source: w.Source} }

// SetText makes text the value.
func (e *Entry) SetText(text origin.Text) { e.Value, e.Source = text.String, text.Source }

// Skip drops the start of the value, as when that is its name.
func (e *Entry) Skip(size int) { e.SetText(e.Text().From(size)) }
