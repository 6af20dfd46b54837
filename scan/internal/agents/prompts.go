package agents

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/text/display"
)

// promptsOff words what turns the prompts off, if anything does. Several runtimes do not ask for confirmation by default.
func (l *launch) promptsOff() string {
	for _, guard := range l.runtime.PromptGuards {
		if sentence, _ := l.look(guard); sentence != "" {
			return ""
		}
	}
	for _, t := range l.runtime.PromptSwitches {
		if sentence, set := l.look(t); set {
			return sentence
		}
	}
	return l.runtime.OffByDefault
}

// look reports whether the toggle is set, and words it if it matches. Only a
// value from the profile gets into the sentence.
func (l *launch) look(t runtimes.Toggle) (sentence string, set bool) {
	var value string
	switch {
	case t.Flag != "":
		name := l.flag(t.Flag)
		if name == "" { // it may still be given, as "=false"
			return "", t.Values != "" && l.value(t.Flag) != ""
		}
		if t.Values == "" {
			return "started with " + name, true
		}
		value = l.value(t.Flag)
		sentence = fmt.Sprintf("started with %s %s", name, value)
	case t.Variable != "":
		if value = l.env[t.Variable]; value == "" {
			return "", false
		}
		sentence = fmt.Sprintf("%s is %s in its environment", t.Variable, value)
	default:
		layer, ok := l.deciding(t)
		if !ok {
			return "", false
		}
		value = layer.text(t.Setting)
		sentence = fmt.Sprintf("%s is %s in %s", t.Setting, value, cmp.Or(display.MaskPath(layer.path), layer.origin))
	}
	if !among(strings.ToLower(value), strings.ToLower(t.Values)) {
		return "", true
	}
	return sentence, true
}

// deciding returns the strongest layer that has the setting, be it as a table of finer rules.
func (l *launch) deciding(t runtimes.Toggle) (layer, bool) {
	for _, layer := range l.settings {
		if (!t.Managed || layer.scope == ofAdministrator) && layer.under(keysOf(t.Setting)...) != nil {
			return layer, true
		}
	}
	return layer{}, false
}
