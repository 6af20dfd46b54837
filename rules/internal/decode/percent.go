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
			start := at
			for start > 0 && inURL[source[start-1]] != 0 {
				start--
			}
			for at < len(source) && inURL[source[at]] != 0 {
				at++
			}
			if at-start < shortestSecret {
				continue
			}
			t.decodePercent(source[:at], start)
			if len(t.Bytes) >= shortestSecret && !yield(&t) {
				return
			}
		}
	}
}

func (t *Text) decodePercent(source []byte, start int) {
	t.reset(start)
	for at := indexFrom(source, start, '%'); at < len(source); at = indexFrom(source, at+1, '%') {
		if b, ok := percentEscape(source[at:]); ok {
			t.Bytes = append(append(t.Bytes, source[start:at]...), b)
			start, at = at+3, at+2
			t.resumeAt(start)
		}
	}
	t.Bytes = append(t.Bytes, source[start:]...)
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

var inURL = bytesWhere(func(b byte) bool { return b > ' ' && b < 0x7f && b != '"' && b != '<' && b != '>' })
