package rules

import (
	"regexp"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestEachLineOfThePublishedExamplesIsRead(t *testing.T) {
	entry, entries := regexp.MustCompile(`^[0-9a-f]{24} \w+\n$`), 0
	for line := range strings.Lines(publishedExamples) {
		if entry.MatchString(line) {
			entries++
		} else if line != "\n" && !strings.HasPrefix(line, "# ") {
			t.Errorf("%q is no entry", line)
		}
	}
	if read := len(parseExamples(publishedExamples)); read != entries || read == 0 {
		t.Errorf("%d of %d entries were read", read, entries)
	}
}

func TestAPublishedExampleIsListedOnlyWhereItMayBeInUse(t *testing.T) {
	set, err := New()
	if err != nil {
		t.Fatal(err)
	}
	none, err := NewKnown(mint.Bytes(32), nil)
	if err != nil {
		t.Fatal(err)
	}
	token, password, other := mint.GitHub(), mint.Password(), mint.GitHub()
	set.published = parseExamples(exampleDigest(token) + " token\n" + exampleDigest(password) + " password\n")
	text := []byte(`{"token": "` + token + `", "password": "` + password + `", "mine": "` + other + `"}`)
	for _, found := range [][]Match{set.Find(text), set.FindInMemory(text, none)} {
		if len(found) != 1 || found[0].Value.Reveal() != other {
			t.Errorf("%d matches in text", len(found))
		}
	}
	for setting, want := range map[Setting][2]int{InText: {0, 0}, InConfig: {0, 1}, InVariable: {1, 1}, AsSecret: {1, 1}} {
		got := [2]int{
			len(set.FindField(Field{Name: "token", Value: NewValue(token), Setting: setting})),
			len(set.FindField(Field{Name: "password", Value: NewValue(password), Setting: setting})),
		}
		if got != want {
			t.Errorf("in setting %d, the token and the password have %v matches", setting, got)
		}
	}
}
