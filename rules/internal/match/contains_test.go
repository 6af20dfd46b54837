package match

import (
	"regexp"
	"strings"
	"testing"
)

func TestTestAgreesWithRegexp(t *testing.T) {
	const source = `(?i)\bserver ?=|jdbc:\S{0,40};$`
	has, reference := Test(source), regexp.MustCompile(source)
	for _, text := range []string{"", "a; Server =b", "observer=b", strings.Repeat("server=", 9), "server=", "jdbc:a;", "jdbc:a;b", "jdbc:a b;"} {
		if got, want := has([]byte(text)), reference.MatchString(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
