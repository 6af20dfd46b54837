package rules

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
)

// privateKey gives a PEM block the form that it has in a file of its own,
// without the indentation, quotes or line numbers that a copy has gained.
func privateKey(c candidate) (candidate, bool) {
	const dashes = "-----"
	bodyStart := len(dashes) + strings.Index(c.value[len(dashes):], dashes) + len(dashes)
	bodyEnd := strings.LastIndex(c.value, dashes+"END")
	header, body, footer := c.value[:bodyStart], c.value[bodyStart:bodyEnd], c.value[bodyEnd:]
	if !strings.Contains(body, "\n") { // as "echo $KEY" leaves it
		body = strings.ReplaceAll(body, " ", "\n")
	}
	var lines []string
	for line := range strings.Lines(body[:strings.LastIndex(body, "\n")+1]) {
		if !strings.Contains(line, ": ") { // such as DEK-Info
			lines = append(lines, longestBase64(line))
		}
	}
	// What stands before the footer on its line is decoration, unless it is all there is.
	if last := longestBase64(body[strings.LastIndex(body, "\n")+1:]); len(last) > 8 || strings.HasSuffix(last, "=") {
		lines = append(lines, last)
	}
	lines = strings.Fields(strings.Join(lines, " "))
	data := strings.Join(lines, "")
	if len(data) < 60 || len(lines[0]) < 40 || !classify.IsRandom(data) || strings.Contains(body, "...") {
		return c, false
	}
	if strings.Contains(c.value, "ENCRYPTED") || lockedOpenSSH(data) {
		c.kind = "encrypted-" + c.kind
	}
	c.value = header + "\n" + strings.Join(lines, "\n") + "\n" + footer
	return c, true
}

func longestBase64(line string) (longest string) {
	outside := func(r rune) bool { return r == '-' || r == '_' || r != '=' && !strings.ContainsRune(base64Chars, r) }
	for run := range strings.FieldsFuncSeq(line, outside) {
		if len(run) >= len(longest) && run != "+" {
			longest = run
		}
	}
	return longest
}

// lockedOpenSSH reads the name of the cipher, which the header line does not show.
func lockedOpenSSH(data string) bool {
	start, _ := base64.StdEncoding.DecodeString(data[:40]) // what it decoded before an error will do
	rest, ok := bytes.CutPrefix(start, []byte("openssh-key-v1\x00"))
	return ok && !bytes.Contains(rest, []byte("none"))
}
