// Package catalogue lists the known shapes of credentials: the betterleaks
// rules, behind this one adapter, and our own for what they lack.
package catalogue

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/betterleaks/betterleaks/config"
	"github.com/pelletier/go-toml/v2"

	"github.com/keysweep/keysweep/rules/internal/match"
)

// A Shape recognises one kind of credential.
type Shape struct {
	Kind string
	match.Pattern
	// NeedsName says that the value itself is nondescript: the pattern knows
	// it by a vendor's name, which must then also be the name of a secret.
	NeedsName bool
	// MayBeWords says that the prefix may be a word, as "key_" is, in some longer name or slug.
	MayBeWords bool
	// LongPrefix says that the prefix tells a token whatever stands before it.
	LongPrefix bool
	Length     Length
}

// A Length says whether a token's end is known without a delimiter.
type Length int

// The lengths.
const (
	Open    Length = iota // the pattern finds the end
	Fixed                 // it has one length, and counts whatever stands round it
	Bounded               // it has one length, and the caller must see that it is not a part of a longer word
)

// Load returns every shape. Of two that match the same bytes, the earlier names the kind.
func Load() ([]Shape, error) {
	upstream, err := upstreamRules()
	if err != nil {
		return nil, fmt.Errorf("loading the betterleaks catalogue: %w", err)
	}
	var selfEvident, byName, byPrefix []Shape
	for _, rule := range upstream {
		if !wanted(rule) {
			continue
		}
		if shape := adapt(rule); shape.NeedsName {
			byName = append(byName, shape)
			if alone, ok := withoutName(rule); ok {
				byPrefix = append(byPrefix, alone)
			}
		} else {
			selfEvident = append(selfEvident, shape)
		}
	}
	return slices.Concat(selfEvident, ownShapes(), byName, formatShapes(), byPrefix), nil
}

// An upstreamRule is the part of a betterleaks rule that we use.
type upstreamRule struct {
	ID, Regex, Path string
	SecretGroup     int
	Keywords        []string
	SkipReport      bool
}

// upstreamRules reads the catalogue's text. config.Default would parse every
// pattern only to check it, which is a sixth of the time of a short sweep.
func upstreamRules() ([]upstreamRule, error) {
	var file struct{ Rules []upstreamRule }
	err := toml.Unmarshal([]byte(config.DefaultConfig), &file)
	for _, rule := range file.Rules {
		for i, keyword := range rule.Keywords {
			rule.Keywords[i] = strings.ToLower(keyword)
		}
	}
	return file.Rules, err
}

// wanted leaves out the rules that do not yield one credential's value.
func wanted(rule upstreamRule) bool {
	kind := kindOf(rule)
	return rule.Regex != "" && rule.Path == "" && !rule.SkipReport &&
		!identifierRule.MatchString(kind) && !slices.Contains(leftOut, kind)
}

var identifierRule = regexp.MustCompile(`-(id|public-key|pub-key|pub-api-key)$`)

var leftOut = []string{
	// Found by name and place instead, with far fewer false alarms.
	"generic-api-key", "generic-credential-uri", "generic-password", "curl-auth-header", "curl-auth-user",
	"alibaba-secret-key", "alibaba-sts-access-key-secret", "azure-storage-account-key", "ovh-application-secret",
	"polymarket-api-key", "etsy-open-api-key",
	// They match a whole document, URL or encoded form; we report the secret within.
	"gcp-application-default-credentials", "gcp-service-account", "mongodb-connection-string",
	"azure-servicebus-connection-string", "sidekiq-sensitive-url", "jwt-base64", "gitlab-session-cookie",
	// Identifiers, and keys that are meant to be published.
	"aws-access-token", "exoscale-api-key", "twilio-api-key", "posthog-project-api-key", "mapbox-api-token",
	"new-relic-browser-api-token", "devcycle-client-sdk-key", "devcycle-mobile-sdk-key",
	// Replaced by a rule of our own, which takes all of the value and no more.
	"private-key", "jwt", "vault-service-token", "aws-amazon-bedrock-api-key-short-lived", "slack-session-cookie",
	"slack-legacy-workspace-token", "square-access-token", "brave-search-api-key",
}

func kindOf(rule upstreamRule) string {
	kind, _, _ := strings.Cut(rule.ID, ".") // upstream numbers a vendor's formats
	return kind
}

const (
	// Upstream ends most tokens at a quote or a space. Ours also stand in
	// URLs, markup and binary files.
	upstreamEnd = `(?:\\?['"\x60]|[\s;]|\\[nr]|$)`
	tokenEnd    = `(?:[^\w+=-]|$)`
	// These stand between a vendor's name and the value.
	assignment = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)`
	anyGap     = `}?`
	// No word ends after "=", so this leaves the padding out of the value.
	boundedPadding = `={0,2})\b`
)

// A prefix this long needs no word boundary, which a binary file may not have.
var longPrefix = regexp.MustCompile(`^\\b(\([\w-]{7})`)

func withPadding(source string) string { return strings.Replace(source, boundedPadding, `={0,2})`, 1) }

func adapt(rule upstreamRule) Shape {
	source := withPadding(rule.Regex)
	shape := Shape{
		Kind: kindOf(rule),
		Pattern: match.Pattern{
			Regexp:   longPrefix.ReplaceAllString(strings.ReplaceAll(source, upstreamEnd, tokenEnd), "$1"),
			Group:    rule.SecretGroup,
			Keywords: rule.Keywords,
		},
		NeedsName: strings.Contains(source, assignment) || strings.Contains(source, anyGap),
	}
	if !shape.NeedsName {
		shape.LongPrefix = longPrefix.MatchString(source)
		loosen(&shape, source)
	}
	if shape.Kind == "microsoft-teams-webhook" { // its groups only repeat parts of a UUID
		shape.Group = match.WholeMatch
	}
	return shape
}
