package rules

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// A Field is a value that a parser has read, with its name.
type Field struct {
	// Parents are the keys that lead to it, outermost first.
	Parents []string
	Name    string
	Value   secret.Value
	Setting Setting
}

// FindField returns the credentials in a field: the value itself if its name
// or setting says so, or what stands inside it. Offsets are within the value.
func (s *Set) FindField(f Field) []Match {
	value := f.Value.Reveal()
	// Some shapes are known by the name before them.
	prefix := f.Name + "="
	line := []byte(prefix + value)
	namesFrom := len(prefix) // the field's own name is judged below
	found := throughEncodings(line, s.onLimit, func(text []byte, _ decode.Runs) []candidate {
		names := textReader{setting: min(f.Setting, InVariable), resume: namesFrom}
		namesFrom = 0
		return s.detect(text, names)
	})
	found = slices.DeleteFunc(found, func(c candidate) bool { return c.start < len(prefix) && c.end <= len(prefix) })
	for i := range found {
		if found[i].start < len(prefix) { // a part of it is in the name
			found[i].place = &origin.Place{}
		}
		found[i].start, found[i].end = max(found[i].start-len(prefix), 0), found[i].end-len(prefix)
	}
	own := f.ownSecrets(value)
	if len(found)+len(own) == 0 && f.onlyTooLong(value) {
		s.onLimit(TooLong)
	}
	found = withoutRereadings(found, own, func(c candidate) bool { return !isEscaped(c) })
	return matchesOf(s.published.without(settle(append(found, own...)), f.Setting))
}

// onlyTooLong reports whether value would be the field's secret if it were shorter.
func (f Field) onlyTooLong(value string) bool {
	value = strings.TrimSpace(value)
	if len(value) <= limits.ValueSize || strings.ContainsAny(value, " \n") { // with those it is a document
		return false
	}
	return len(f.ownSecrets(strings.ToValidUTF8(value[:limits.ValueSize], ""))) > 0
}

// shellDefault is the literal in "${NAME:-literal}".
var shellDefault = regexp.MustCompile(`\$\{(\w+):?[-=]([^${}]+)\}`)

// ownSecrets judges the field by its name.
func (f Field) ownSecrets(value string) []candidate {
	class := f.class()
	var found []candidate
	add := func(offset int, c candidate, ok bool) {
		if c.start, c.end = c.start+offset, c.end+offset; ok {
			found = append(found, c)
		}
	}
	if strings.Contains(value, "${") {
		for _, at := range shellDefault.FindAllStringSubmatchIndex(value, -1) {
			inner := max(class, classify.Name(value[at[2]:at[3]]))
			literal := strings.TrimLeft(value[at[4]:at[5]], `"'`)
			c, ok := named(f.Name, inner, strings.TrimRight(literal, `"'`), min(f.Setting, InVariable))
			add(at[5]-len(literal), c, ok)
		}
	}
	trimmed := strings.TrimSpace(value)
	offset := strings.Index(value, trimmed)
	if c, ok := f.secretURL(trimmed); ok {
		add(offset, c, ok)
	} else if parts := f.secretParts(class, trimmed); len(parts) > 0 {
		for _, c := range parts {
			add(offset, c, true)
		}
	} else if class != classify.None || f.Setting == AsSecret {
		c, ok = f.wholeValue(class, trimmed)
		add(offset, c, ok)
	}
	return found
}

// class also hears the parent, for names that say little alone.
func (f Field) class() classify.NameClass {
	class, parent := classify.Name(f.Name), ""
	for _, key := range f.Parents {
		if !strings.HasPrefix(key, "[") {
			parent = key
		}
	}
	bareKey := strings.EqualFold(f.Name, "key") || strings.EqualFold(f.Name, "--key")
	switch {
	case parent == "encryptedData", strings.HasSuffix(strings.ToLower(parent), "dependencies"): // of a SealedSecret, and of a package
		return classify.None
	case parent == "vocab" && strings.Trim(f.Value.Reveal(), "0123456789") == "": // a model's words, and their numbers
		return classify.None
	case class == classify.Hint && slices.ContainsFunc(f.Parents, classify.NamesEnvBlock):
		return class
	case bareKey || strings.EqualFold(f.Name, "value"):
		if joined := classify.Name(parent + "_" + f.Name); joined > classify.Hint || classify.NamesSecretMap(parent) {
			return max(joined, classify.Hint)
		}
		if f.Setting < InVariable && f.Name != "--key" {
			return classify.None
		}
	case class == classify.None && classify.NamesSecretMap(parent) && !classify.NamesNoSecret(f.Name):
		return classify.Hint
	}
	return class
}

func (f Field) wholeValue(class classify.NameClass, value string) (candidate, bool) {
	setting := f.Setting
	if setting == InConfig && (classify.IsEnvName(f.Name) || f.Name == "--key" || slices.ContainsFunc(f.Parents, classify.NamesEnvBlock)) {
		setting = InVariable
	}
	encoded := candidate{name: f.Name, value: value, end: len(value)}
	lower := strings.ToLower(f.Name)
	if strings.HasSuffix(lower, "auth") { // docker's "auth", npm's "_auth"
		if c, ok := basicLogin(encoded, max(setting, InVariable)); ok {
			return c, true
		}
	}
	if lower == "_password" || strings.HasSuffix(lower, "b64") || strings.HasSuffix(lower, "base64") {
		decoded, err := base64.StdEncoding.DecodeString(value)
		if plain := strings.TrimSpace(string(decoded)); err == nil && printable(plain) {
			c, ok := named(f.Name, class, plain, setting)
			c.start, c.end = 0, len(value)
			c.inBase64(decoded)
			return c, ok
		}
	}
	return named(f.Name, class, value, setting)
}

// secretURL finds the addresses that are a credential by their path: a webhook,
// which is one as a whole, and a hosted MCP server's.
func (f Field) secretURL(value string) (candidate, bool) {
	if f.Setting == InText || !strings.HasPrefix(value, "https://") {
		return candidate{}, false
	}
	address, err := url.Parse(value)
	if err != nil {
		return candidate{}, false
	}
	webhook := strings.Contains(strings.ToLower(f.Name), "webhook")
	mcp := (f.Name == "url" || f.Name == "serverUrl" || f.Name == "") && slices.ContainsFunc(f.Parents, func(key string) bool { return strings.HasPrefix(key, "mcp") })
	for part := range strings.SplitSeq(address.Path, "/") {
		if len(part) < 24 || !classify.IsRandom(part) || hasWords(part) || classify.IsPlaceholder(part) || classify.IsReference(part) {
			continue
		}
		if webhook {
			return candidate{kind: "webhook-url", name: f.Name, value: value, end: len(value), basis: byName}, true
		}
		if start := strings.Index(value, part); mcp && start >= 0 && !classify.IsHex(part) {
			return candidate{kind: KindSecret, name: f.Name, value: part, start: start, end: start + len(part), basis: byName}, true
		}
	}
	return candidate{}, false
}
