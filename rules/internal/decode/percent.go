package decode

import "iter"

// Percent yields each word of source that has a %XX escape, decoded. The Text
// is reused from one to the next.
func Percent(source []byte) iter.Seq[*Text] {
	return func(yield func(*Text) bool) {
		var t Text
		for at := indexFrom(source, 0, '%'); at < len(source); at = indexFrom(source, at, '%') {
			if _, ok := percentEscape(source[at:]); !ok {
				at++
				continue
			}
			for at > 0 && inURL(source[at-1]) {
				at--
			}
			for t.reset(at); at < len(source) && inURL(source[at]); {
				if b, ok := percentEscape(source[at:]); ok {
					t.Bytes = append(t.Bytes, b)
					at += 3
					t.resumeAt(at)
				} else {
					t.Bytes = append(t.Bytes, source[at])
					at++
				}
			}
			if len(t.Bytes) >= shortestSecret && !yield(&t) {
				return
			}
		}
	}
}

// shortestSecret spares a search of every "%20" and "%02d".
const shortestSecret = 12

func percentEscape(text []byte) (byte, bool) {
	if len(text) < 3 || text[0] != '%' {
		return 0, false
	}
	code, ok := hexValue(text[1:3])
	return byte(code), ok
}

func inURL(b byte) bool { return b > ' ' && b < 0x7f && b != '"' && b != '<' && b != '>' }
