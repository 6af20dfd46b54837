// Package lazy puts off compiling a regular expression until it is used, so
// that a command does not pay at its start for the patterns of all the others.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled pattern, which must be valid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
