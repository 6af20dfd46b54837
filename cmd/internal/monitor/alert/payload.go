package alert

import (
	"encoding/json"
	"strings"
)

// Slack's limits are in characters. Bytes are never fewer, however it counts.
const (
	longestSection      = 3000
	longestNotification = 4000
	// Slack is reported to refuse blocks with about 13,000 characters in all, and a message has up to 17 long lines.
	longestEscapedLine = 700
)

const ellipsis = "…"

type object = map[string]any

// Slack reads these three as mentions and links even in plain text.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// escapeLine shortens what escapes or combining marks make far longer than it looks, and cuts no escape in two.
func escapeLine(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		next := slackEscapes.Replace(string(r))
		if escaped.Len()+len(next)+len(ellipsis) > longestEscapedLine {
			return escaped.String() + ellipsis
		}
		escaped.WriteString(next)
	}
	return escaped.String()
}

// pack escapes a message, and divides it between lines into parts of at most size bytes.
func pack(message string, size int) (parts []string) {
	for line := range strings.SplitSeq(message, "\n") {
		line = escapeLine(line)
		if last := len(parts) - 1; last >= 0 && len(parts[last])+len("\n")+len(line) <= size {
			parts[last] += "\n" + line
		} else {
			parts = append(parts, line)
		}
	}
	return parts
}

// notification has as much of the message as Slack advises for its top-level text.
func notification(message string) object {
	const more = "\n" + ellipsis
	parts := pack(message, longestNotification-len(more))
	if len(parts) > 1 {
		parts[0] += more
	}
	return object{"text": parts[0], "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
}

// payload has the message as plain-text blocks, in which Slack formats nothing, and as the text of the notification.
func payload(message string) []byte {
	var blocks []object
	for _, section := range pack(message, longestSection) {
		blocks = append(blocks, object{"type": "section", "text": object{"type": "plain_text", "text": section, "emoji": false}})
	}
	body := notification(message)
	body["blocks"] = blocks
	return marshal(body)
}

// headlinePayload stands in for a message that was refused. It has no blocks, and none of the agent's text.
func headlinePayload(message string) []byte {
	headline, _, _ := strings.Cut(message, "\n")
	return marshal(notification(headline + "\nThe webhook refused the details; run keysweep verify on that machine."))
}

func marshal(body object) []byte {
	data, _ := json.Marshal(body) // it has nothing that cannot be marshalled
	return data
}
