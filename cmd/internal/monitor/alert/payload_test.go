package alert

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type slackMessage struct {
	Text   string
	Blocks []struct{ Text struct{ Text string } }
}

func TestNoPathMakesAMessageTooLargeForSlack(t *testing.T) {
	escapes := regexp.MustCompile("&(amp|lt|gt);")
	for _, unit := range []string{"a", "&", "a<", "😀", "&" + strings.Repeat("\u0301", 20)} {
		long := strings.Repeat(unit, 1000)
		findings := slices.Repeat([]Finding{{Text: long}}, 30)
		var message slackMessage
		if err := json.Unmarshal(payload(Change{Host: long, New: findings, Resolved: findings, Open: 30}.Message()), &message); err != nil {
			t.Fatal(err)
		}
		var shown string
		for _, block := range message.Blocks {
			if shown += block.Text.Text + "\n"; block.Text.Text == "" || len(block.Text.Text) > 3000 {
				t.Errorf("%q: a section has %d bytes", unit, len(block.Text.Text))
			}
		}
		if len(shown) > 12_000 || len(message.Text) > 4000 || !strings.HasSuffix(message.Text, "\n…") {
			t.Errorf("%q: %d bytes in blocks, %d in the text", unit, len(shown), len(message.Text))
		}
		if listed := strings.Count(shown, "\n- "); listed != 18 {
			t.Errorf("%q: %d lines are listed", unit, listed)
		}
		if strings.ContainsAny(escapes.ReplaceAllString(shown+message.Text, ""), "&<>\ufffd") {
			t.Errorf("%q: an escape or a character was cut", unit)
		}
	}
}
