package sqlite

import "strings"

// A token is a word, a quoted name or string, or a punctuation mark of SQL.
type token struct {
	text   string
	quoted bool
}

func (t token) is(word string) bool { return !t.quoted && strings.EqualFold(t.text, word) }

func (t token) nesting() int {
	switch {
	case t.is("("):
		return 1
	case t.is(")"):
		return -1
	}
	return 0
}

// tokenize splits sql, and drops its spaces and comments.
func tokenize(sql string) []token {
	var tokens []token
	for sql != "" {
		t := token{quoted: strings.IndexByte("[\"'`", sql[0]) >= 0}
		switch {
		case sql[0] <= ' ':
			sql = sql[1:]
			continue
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
			continue
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
			continue
		case sql[0] == '[':
			t.text, sql, _ = strings.Cut(sql[1:], "]")
		case t.quoted:
			t.text, sql = cutQuoted(sql[1:], sql[:1])
		default:
			n := 1
			for isWordByte(sql[0]) && n < len(sql) && isWordByte(sql[n]) {
				n++
			}
			t.text, sql = sql[:n], sql[n:]
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// cutQuoted cuts sql at the closing quote. A doubled quote stands for itself.
func cutQuoted(sql, quote string) (text, rest string) {
	var out strings.Builder
	for {
		text, sql, _ = strings.Cut(sql, quote)
		out.WriteString(text)
		var doubled bool
		if sql, doubled = strings.CutPrefix(sql, quote); !doubled {
			return out.String(), sql
		}
		out.WriteString(quote)
	}
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
