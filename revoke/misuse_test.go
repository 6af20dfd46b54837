package revoke

import (
	"strings"
	"testing"
)

func TestACallThatCouldEndInAFalseDoneIsAnError(t *testing.T) {
	for _, c := range []struct {
		name, want string
		call       func(*bench) error
	}{
		{"a sweep of some paths", "whole machine", func(b *bench) error {
			b.Sweep.Paths = []string{"/home/agent"}
			_, err := b.Plan(t.Context(), Request{})
			return err
		}},
		{"a misspelt agent", `no agent "Bot"`, func(b *bench) error {
			_, err := b.Plan(t.Context(), Request{Agent: "Bot"})
			return err
		}},
		{"an empty plan", "not from Plan", func(b *bench) error {
			_, err := b.Apply(t.Context(), &Plan{}, ApplyOptions{NoUndo: true})
			return err
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err := c.call(newBench(t, deleteKey, map[string]string{dotenv: withKey})); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}
