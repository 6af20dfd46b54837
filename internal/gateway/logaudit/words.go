package logaudit

import (
	"cmp"

	"github.com/keysweep/keysweep/internal/text/display"
)

// Unidentified stands for the empty name of a caller that the gateway did not know.
const Unidentified = "(unidentified)"

// Subject names the tool, the agent, or both.
func (f Finding) Subject() string {
	if f.Agent != "" && f.Tool != "" {
		return f.Tool + " by " + f.Agent
	}
	return cmp.Or(f.Tool, f.Agent, Unidentified)
}

// Text words a finding in one line, without its kind.
func (f Finding) Text() string {
	text := f.Subject() + ": " + f.Detail
	if !f.Since.IsZero() {
		text += "; first at " + f.Since.UTC().Format(display.DateAndTime)
	}
	return text
}

// Text words a gap in one line.
func (g Gap) Text() string {
	if g.Path == "" {
		return g.Reason
	}
	return g.Path + ": " + g.Reason
}
