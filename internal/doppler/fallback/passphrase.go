package fallback

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
)

// Clues are the parts that a passphrase is made of, as found on the machine.
type Clues struct {
	tokens, passphrases []secret.Value
	projects, configs   []string
}

var slug = regexp.MustCompile(`^[\w.-]{1,100}$`)

// AddToken notes a Doppler token.
func (c *Clues) AddToken(token secret.Value) { c.tokens = withValue(c.tokens, token) }

// AddScope notes a project and a config. Either may be empty.
func (c *Clues) AddScope(project, config string) {
	c.projects, c.configs = withName(c.projects, project), withName(c.configs, config)
}

// AddSetting notes a variable or a field, if it is one of Doppler's. inOwnFile
// says that it stands in a file or a command of Doppler's, where names are short.
func (c *Clues) AddSetting(name, value string, inOwnFile bool) {
	short, own := strings.CutPrefix(name, "DOPPLER_")
	if !own {
		short, own = strings.CutPrefix(name, "ENCLAVE_")
	}
	if !own && !inOwnFile {
		return
	}
	switch strings.TrimPrefix(strings.ToLower(short), "enclave.") {
	case "project", "--project", "-p":
		c.AddScope(value, "")
	case "config", "--config", "-c":
		c.AddScope("", value)
	case "token", "--token", "-t":
		if !strings.HasPrefix(value, "secret-") && !strings.Contains(value, "$") {
			c.AddToken(secret.New(value))
		}
	case "passphrase", "--passphrase", "--fallback-passphrase":
		c.passphrases = withValue(c.passphrases, secret.New(value))
	}
}

// IsOwnFile reports whether name is a login file or a project's set-up file.
func IsOwnFile(name string) bool {
	return slices.Contains([]string{"doppler.yaml", "doppler.yml", "doppler.json"}, strings.TrimPrefix(path.Base(name), "."))
}

// IsEmpty reports whether there is no clue.
func (c *Clues) IsEmpty() bool {
	return len(c.tokens)+len(c.passphrases)+len(c.projects)+len(c.configs) == 0
}

// Merge adds other's clues.
func (c *Clues) Merge(other *Clues) {
	for _, token := range other.tokens {
		c.AddToken(token)
	}
	for _, passphrase := range other.passphrases {
		c.passphrases = withValue(c.passphrases, passphrase)
	}
	for _, project := range other.projects {
		c.AddScope(project, "")
	}
	for _, config := range other.configs {
		c.AddScope("", config)
	}
}

func withValue(all []secret.Value, value secret.Value) []secret.Value {
	if len(all) == limits.Clues || value.Reveal() == "" || slices.ContainsFunc(all, func(v secret.Value) bool { return v.Reveal() == value.Reveal() }) {
		return all
	}
	return append(all, value)
}

func withName(all []string, name string) []string {
	if len(all) == limits.Clues || !slug.MatchString(name) || slices.Contains(all, name) {
		return all
	}
	return append(all, name)
}
