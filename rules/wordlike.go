package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// This file knows the values that stand under a secret's name and are words:
// labels, and the names of other things.

var camelCase = regexp.MustCompile(`^[A-Z]{0,5}[a-z]*\d{0,3}(?:[A-Z]{1,5}[a-z]{2,}\d{0,3}){2,}$|^[a-z]+\d{0,3}[A-Z][a-z]+$`)

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isCamelCase(value string) bool { return camelCase.MatchString(value) }

var capitalisedWords = lazy.Regexp(`^(?:[A-Z][a-z]{2,}\d{0,3}){3,}$`)

// isTypeOfKey recognises a type such as "Aes256CbcHmac512SigningKey", whose numbers make it pass for random.
func isTypeOfKey(value string) bool {
	return capitalisedWords().MatchString(value) && classify.Name(value) == classify.Token
}

// isStructure recognises a list or a map that was left as text.
func isStructure(value string) bool {
	first, last := value[0], value[len(value)-1]
	return first == '{' && last == '}' || first == '[' && last == ']'
}

// isToken reports whether value has only the characters that issuers use.
func isToken(value string) bool { return strings.Trim(value, base64Chars+".=~:|") == "" }

// hasWords recognises an identifier whose short parts make it pass for random, such
// as "tls13-aes128-gcm-sha256".
func hasWords(value string) bool {
	parts := strings.FieldsFunc(value, isPunctuation)
	oneCase := value == strings.ToLower(value) || value == strings.ToUpper(value)
	return oneCase && !classify.IsHex(value) && len(parts) > 2 && !slices.ContainsFunc(parts, func(part string) bool { return len(part) >= 10 })
}

// isResourceName recognises the name of a secret in some store, such as
// "prod/db/login" or "web-tls-cert".
func isResourceName(value string) bool {
	if value != strings.ToLower(value) || classify.IsHex(value) || !strings.ContainsAny(strings.TrimRight(value, "."), "/._-") {
		return false
	}
	if slices.ContainsFunc(strings.FieldsFunc(value, isPunctuation), classify.IsUnguessable) {
		return false
	}
	return strings.ContainsAny(value, "/.") || slices.ContainsFunc(classify.Words(value), func(word string) bool {
		return slices.Contains([]string{"tls", "cert", "certs", "ssl", "creds", "credentials", "secrets", "config", "regcred"}, word)
	}) || classify.Name(value) != classify.None
}

// isPhrase recognises a filler such as "set-by-the-proxy".
func isPhrase(value string) bool {
	return strings.ContainsAny(value, "-_") && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-_") == "" && !classify.IsRandom(value)
}

// isLabel recognises the text of a form or a translation, as in "password": "Passwort".
func isLabel(name, value string) bool {
	if classify.HasDigit(value) && !strings.Contains(value, " ") {
		return false
	}
	value = width.Fold.String(value) // an input method can leave Latin letters wide
	first := []rune(value)[0]
	plain := !strings.ContainsFunc(strings.TrimRight(value, ":.?"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	return strings.Contains(value, " ") || plain && (first > unicode.MaxASCII || unicode.IsUpper(first) && value[1:] == strings.ToLower(value[1:])) ||
		plain && isCamelCase(value) || strings.EqualFold(name, value) || isResourceName(value)
}

// isSentence tells a prompt from a passphrase by whether it speaks of one.
func isSentence(value string) bool {
	return strings.HasSuffix(strings.TrimSpace(value), ":") || slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		return classify.Name(word) == classify.Password
	})
}
