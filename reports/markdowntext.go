package reports

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// Backslashes would not do here: a forge makes links, mentions and emoji of text after it has undone them. It leaves code alone.

// plainWord takes no dot or colon but at the end, which rules out addresses, and no long hex, which would be taken for a commit.
var (
	plainWord  = regexp.MustCompile(`^[("]*(?:\pL[\pL']*(?:-\pL+)*|\d{1,6}|\d{4}-\d\d-\d\d|\d\d:\d\dZ)[)",;:.]*$`)
	commitLike = regexp.MustCompile(`^\W*[a-fA-F]{7,}\W*$`)
	backticks  = regexp.MustCompile("`+")
)

// prose leaves ordinary words as they are, and sets all else as code.
func prose(text string) string {
	var words []string
	for _, word := range strings.Fields(display.Escape(text)) {
		// A number that starts a line could start a list.
		if !plainWord.MatchString(word) || commitLike.MatchString(word) || len(words) == 0 && strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, ".)") {
			if inner := strings.TrimRight(strings.TrimLeft(word, "("), ",;:)"); inner != "" {
				word = strings.Replace(word, inner, code(inner), 1)
			} else {
				word = code(word)
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// code is empty if text is.
func code(text string) string {
	if text = strings.TrimSpace(display.Escape(text)); text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// tableRow takes cells that are Markdown already. Parsers differ on a bar that follows a backslash, so that one is spelled out.
func tableRow(cells ...string) string {
	bars := strings.NewReplacer(`\|`, `\\x7c`, "|", `\|`)
	for i, cell := range cells {
		if strings.Contains(cell, "|") {
			cells[i] = bars.Replace(cell)
		}
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
