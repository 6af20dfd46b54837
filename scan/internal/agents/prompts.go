package agents

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// A toggle is a flag, a variable or a setting that bears on confirmation prompts.
type toggle struct {
	flag, variable, setting string
	// values are those that match. A flag without any matches by being given.
	values string
	// managed limits a setting to the files that the agent cannot write.
	managed bool
}

// promptsOff words what turns the prompts off, if anything does. OpenClaw, opencode and goose do not ask for confirmation by default.
func (l *launch) promptsOff() string {
	for _, guard := range l.runtime.promptGuards {
		if sentence, _ := guard.look(l); sentence != "" {
			return ""
		}
	}
	for _, t := range l.runtime.promptSwitches {
		if sentence, set := t.look(l); set {
			return sentence
		}
	}
	return l.runtime.offByDefault
}

// look reports whether the toggle is set, and words it if it matches. Only a
// value from the table gets into the sentence.
func (t toggle) look(l *launch) (sentence string, set bool) {
	var value string
	switch {
	case t.flag != "":
		name := l.flag(t.flag)
		if name == "" {
			return "", false
		}
		if t.values == "" {
			return "started with " + name, true
		}
		value = l.value(t.flag)
		sentence = fmt.Sprintf("started with %s %s", name, value)
	case t.variable != "":
		if value = l.env[t.variable]; value == "" {
			return "", false
		}
		sentence = fmt.Sprintf("%s is %s in its environment", t.variable, value)
	default:
		layer, ok := t.deciding(l.settings)
		if !ok {
			return "", false
		}
		value = layer.text(t.setting)
		sentence = fmt.Sprintf("%s is %s in %s", t.setting, value, cmp.Or(display.MaskPath(layer.path), layer.origin))
	}
	if !among(strings.ToLower(value), strings.ToLower(t.values)) {
		return "", true
	}
	return sentence, true
}

// deciding returns the strongest layer that has the setting, be it as a table of finer rules.
func (t toggle) deciding(layers []layer) (layer, bool) {
	for _, layer := range layers {
		if (!t.managed || layer.scope == ofAdministrator) && layer.under(strings.Split(t.setting, ".")...) != nil {
			return layer, true
		}
	}
	return layer{}, false
}
