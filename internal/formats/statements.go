package formats

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readStatements finds the commands of several lines in a piece of a script whose blocks a cut has
// broken. It passes over the first line of each statement that is not valid. Its entries have no place.
func readStatements(text string, visit visitor) bool {
	const rereadings, readAhead = 32, 4 << 10
	for room := rereadings * len(text); text != ""; {
		valid, read := validStart(text)
		readShell(text[:valid], visit)
		if room -= max(read-valid-readAhead, 0); room < 0 {
			return visit.exceeded(ErrTooDeep)
		}
		text = text[valid:]
		for said := ""; text != "" && (said == "" || said[0] == '#'); said = strings.TrimSpace(said) {
			said, text, _ = strings.Cut(text, "\n")
		}
	}
	return true
}

// validStart returns the length of the statements before the first fault, and how far the parser has looked.
func validStart(text string) (valid, read int) {
	reader := newShallowReader(text)
	survives(func() error {
		for statement, err := range syntax.NewParser().StmtsSeq(reader) {
			if err != nil {
				return err
			}
			valid = min(int(statement.End().Offset()), len(text)) //nolint:gosec // a piece is small
		}
		return nil
	})
	return valid, len(text) - reader.Len()
}
