package triage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

const listedTools = 9

func (s *Session) settleProbes(ctx context.Context) error {
	return each(s, s.settings.Agents, func(agent declared.Agent) error {
		keys := slices.DeleteFunc(slices.Clone(agent.Keys), func(k declared.Key) bool { return k.Action != declared.Move || k.Probe != "" })
		if len(keys) == 0 || !s.concerns(agent.Name) {
			return nil
		}
		tools, err := s.connect(ctx, agent.Name)
		if err != nil {
			return err
		}
		s.say("The gateway lists %s. A key moves only once a probe, a call of one of them, shows that the gateway reaches the key's service.", display.Count(len(tools), "tool"))
		// A name that had to be masked cannot be called.
		tools = slices.DeleteFunc(tools, func(t gateway.Tool) bool { return strings.Contains(t.Name, secret.Redacted) })
		return each(s, keys, func(key declared.Key) error { return s.settleProbe(ctx, agent.Name, key, tools) })
	})
}

func (s *Session) settleProbe(ctx context.Context, agent string, key declared.Key, tools []gateway.Tool) error {
	s.heading("A probe for %s of %s", key.Name, agent)
	service := gateway.ServiceOf(key.Name, key.Kind)
	offered, proposed := service.Matching(tools), "1"
	if len(offered) == 0 {
		offered, proposed = slices.DeleteFunc(slices.Clone(tools), func(t gateway.Tool) bool { return !t.ReadOnly }), ""
		s.say("No read-only tool names its service. Choose one only if it does use that service.")
	}
	for i, tool := range offered[:min(len(offered), listedTools)] {
		var required []string
		for _, argument := range tool.Required() {
			required = append(required, argument.Name)
		}
		const width = 100
		s.detail("%d  %s", i+1, display.Shorten(fmt.Sprintf("%s(%s)  %s", tool.Name, strings.Join(required, ", "), strings.Join(strings.Fields(tool.Description), " ")), width))
	}
	if more := len(offered) - listedTools; more > 0 {
		s.detail(`and %d more; "keysweep gateway tools" lists them`, more)
	}
	sharer := ""
	for _, other := range s.settings.Agent(agent).Keys {
		if other.Probe != "" && service.Is(gateway.ServiceOf(other.Name, other.Kind)) {
			proposed, sharer = other.Probe, other.Name
		}
	}
	if sharer != "" {
		s.say("%s has the probe %s, and seems to open the same service.", sharer, proposed)
	}
	return s.ask(ctx, "Tool to call now (number or name), a probe's name, or keep or delete the key", proposed, func(answer string) error {
		probes := s.settings.Agent(agent).Probes
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= min(len(offered), listedTools) {
			return s.tryTool(ctx, agent, key, offered[n-1])
		} else if answer == declared.Keep || answer == declared.Delete {
			return s.change(ctx, agent, key.Name, answer)
		} else if slices.ContainsFunc(probes, func(p declared.Probe) bool { return p.Name == answer }) {
			return s.save(func(e *amend.Editor) {
				e.Change(nil, agent, key.Name, amend.Decision{Action: declared.Move, Probe: answer})
			})
		} else if at := slices.IndexFunc(tools, func(t gateway.Tool) bool { return t.Name == answer }); at >= 0 {
			return s.tryTool(ctx, agent, key, tools[at])
		}
		return errors.New("there is no such tool or probe")
	})
}

// errNoProbe leads back to the choice of a tool.
var errNoProbe = errors.New("no probe was written")

func orAnother(err error) error {
	if errors.Is(err, errSkipped) {
		return errNoProbe
	}
	return err
}

// tryTool calls a tool once, and writes the probe if the answer can prove something.
func (s *Session) tryTool(ctx context.Context, agent string, key declared.Key, tool gateway.Tool) error {
	if !tool.ReadOnly {
		s.say("The gateway does not mark %s as read-only, and a probe really calls it at every check.", tool.Name)
		if err := s.confirm(ctx, "Does the call change nothing?", "no", func() error { return nil }); err != nil {
			return orAnother(err)
		}
	}
	probe, arguments := amend.Probe{Name: s.freeProbeName(agent, tool.Name), Tool: tool.Name}, map[string]any{}
	for _, argument := range tool.Required() {
		value, err := s.askArgument(ctx, argument)
		if err != nil {
			return orAnother(err)
		}
		arguments[argument.Name], probe.Arguments = value, append(probe.Arguments, yamledit.Scalar(argument.Name)+": "+asYAML(value))
	}
	body, _ := json.Marshal(arguments) // it came from JSON
	trial, err := s.checker(s.settings.Gateway).Try(ctx, s.settings.Agent(agent), tool.Name, body)
	if err != nil {
		return fmt.Errorf("the call failed: %w", err)
	}
	s.say("It answered. keysweep shows no value from an answer, only its form:")
	for _, line := range trial.Structure() {
		s.detail("%s", line)
	}
	return orAnother(s.ask(ctx, "Text that only a good answer contains", trial.Telltale(), func(text string) error {
		if err := trial.Judge(declared.Expectation{Contains: []string{text}}); err != nil {
			return errors.New("the answer does not contain that text")
		}
		probe.Contains = text
		err := s.save(func(e *amend.Editor) {
			e.AddProbe(agent, probe)
			e.Change(nil, agent, key.Name, amend.Decision{Action: declared.Move, Probe: probe.Name})
		})
		if err == nil {
			s.say("The probe %s passed, and is saved.", probe.Name)
		}
		return err
	}))
}

func (s *Session) freeProbeName(agent, tool string) string {
	if tool = strings.TrimSpace(tool); tool == "" || display.NameHoldsValue(tool) {
		tool = "probe"
	}
	name := tool
	for n := 2; slices.ContainsFunc(s.settings.Agent(agent).Probes, func(p declared.Probe) bool { return p.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", tool, n)
	}
	return name
}

// askArgument takes text as it is typed, and any other type as JSON.
func (s *Session) askArgument(ctx context.Context, argument gateway.Argument) (value any, err error) {
	const width = 200
	if about := strings.TrimSpace(argument.Description + " " + strings.Join(argument.Choices, ", ")); about != "" {
		s.detail("%s", display.Shorten(about, width))
	}
	err = s.ask(ctx, fmt.Sprintf("Its argument %s (%s)", argument.Name, argument.Type), cmp.Or(argument.Choices...), func(answer string) error {
		switch types := strings.Split(argument.Type, "|"); {
		case !slices.Contains(types, "string") && json.Valid([]byte(answer)):
			value = json.RawMessage(answer)
		case slices.Contains(types, "string") || argument.Type == "any":
			value = answer
		default:
			return errors.New(`write it as JSON, such as 5, true or ["a", "b"]`)
		}
		return nil
	})
	return value, err
}

// asYAML relies on one line of JSON being YAML.
func asYAML(value any) string {
	if text, ok := value.(string); ok {
		return yamledit.Scalar(text)
	}
	return string(value.(json.RawMessage))
}
