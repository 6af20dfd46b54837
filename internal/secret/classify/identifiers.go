package classify

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/lazy"
)

// NamesLookupKey reports whether name, as "workspace_key" does, may be that of a key by
// which a program finds a record. A variable's name never is, and nor is "api_key".
func NamesLookupKey(name string) bool {
	words := Words(name)
	return len(words) > 0 && words[len(words)-1] == "key" && !IsEnvName(name) && Name(name) == Hint
}

var composite = lazy.Regexp(`^[a-z]+(?:[-_.][a-z]+)*:[\w:.-]+$`)

// IsComposite reports whether value is an identifier with a label before it, such as "session:" and a hash.
func IsComposite(value string) bool { return composite().MatchString(value) }

// NamesEnvBlock reports whether name stands for the variables or the headers that a program is given.
func NamesEnvBlock(name string) bool {
	return slices.Contains([]string{"env", "envs", "environment", "headers", "http_headers"}, strings.ToLower(name))
}

// MayHoldSecrets reports whether the name of a table or a map, such as "oauth_stores" or "headers", speaks of secrets.
func MayHoldSecrets(name string) bool {
	return NamesEnvBlock(name) || slices.ContainsFunc(Words(name), func(word string) bool {
		return containers[word] || secretTopics[word]
	})
}

var secretTopics = setOf(`secret credential auth oauth api`)
