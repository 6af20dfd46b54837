// Package connect says how to point an agent's runtime at the gateway. Start at For.
//
// It goes only by the inventory and the runtimes' profiles, and is given no key. What the
// inventory itself spells out and may be a secret becomes a variable, or is masked.
package connect

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
)

// Instructions are what "gateway connect" prints.
type Instructions struct {
	Schema string `json:"schema"`
	Agent  string `json:"agent"`
	// URL with Transport and Headers, or Command with Env, is the gateway in general terms. ${NAME} is one of Variables.
	URL       string            `json:"url,omitempty"`
	Transport string            `json:"transport"`
	Headers   map[string]string `json:"headers,omitempty"`
	Command   []string          `json:"command,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Variables []Variable        `json:"variables"`
	Setups    []Setup           `json:"setups"`
	// Notes are for a person.
	Notes []string `json:"notes"`
}

// A Variable must be in the agent's environment. Holds is for a person.
type Variable struct {
	Name  string `json:"name"`
	Holds string `json:"holds"`
}

// A Setup has a Command, or Lines for a File, or neither if no way is known.
type Setup struct {
	Runtime string   `json:"runtime"`
	Command []string `json:"command,omitempty"`
	File    string   `json:"file,omitempty"`
	Lines   string   `json:"lines,omitempty"`
}

// For returns the instructions for an agent with these runtimes. g must have a URL or a command.
func For(g declared.Gateway, agent declared.Agent, runtimeNames []string) *Instructions {
	in := &Instructions{Schema: "keysweep.connect/1", Agent: agent.Name, Variables: []Variable{}, Notes: []string{}}
	if g.URL == "" {
		in.Transport, in.Command, in.Env = "stdio", in.command(g.Command), in.withVariables(agent, agent.Identity.Env)
	} else {
		in.Transport, in.URL, in.Headers = map[bool]string{false: "streamable", true: "sse"}[g.SSE], in.address(g.URL), in.withVariables(agent, agent.Identity.Headers)
	}
	// A setup without a part of the identity would only be refused at the gateway.
	expressible := g.URL == "" || !in.noteOtherIdentity(agent)
	if g.CAFile != "" {
		in.note("The agent must trust the certificates in %s.", g.CAFile)
	}
	for _, name := range runtimeNames {
		var setup runtimes.Setup
		if connect := runtimes.Named(name).Connect; connect != nil && expressible {
			setup = connect(runtimes.Gateway{URL: in.URL, SSE: g.SSE, Command: in.Command, Headers: in.Headers, Env: in.Env})
		}
		in.Setups = append(in.Setups, Setup{name, setup.Command, setup.File, setup.Lines})
	}
	return in
}

func (in *Instructions) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(in.Notes, note) {
		in.Notes = append(in.Notes, note)
	}
}

const fillIn = "Replace " + secret.Redacted + " with what the inventory has there. It may be a secret, so it is not shown."

func (in *Instructions) address(url string) string {
	shown := display.MaskURL(url, nil)
	if strings.Contains(url, "?") {
		shown += "?" + secret.Redacted
	}
	if !strings.Contains(shown, secret.Redacted) {
		return url
	}
	in.note(fillIn)
	return shown
}

// command makes the program's path whole, as the agent does not start in the inventory's folder.
func (in *Instructions) command(c declared.Command) (words []string) {
	for i, word := range c.Words {
		flag, value, joined := strings.Cut(word, "=")
		switch {
		case i == 0 && strings.Contains(word, "/") && !path.IsAbs(word):
			word = path.Join(c.Dir, word)
		case joined && value != "" && classify.Name(flag) != classify.None:
			word = flag + "=" + secret.Redacted
		case i > 0 && strings.HasPrefix(c.Words[i-1], "-") && !strings.Contains(c.Words[i-1], "=") && classify.Name(c.Words[i-1]) != classify.None:
			word = secret.Redacted
		}
		if words = append(words, display.MaskPath(word)); strings.Contains(words[i], secret.Redacted) {
			in.note(fillIn)
		}
	}
	return words
}

var (
	variableName  = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)
)

// variable returns the reference to what is called name. A key's name may be any text, and some runtimes expand only capitals.
func (in *Instructions) variable(name, holds string) string {
	if !variableName.MatchString(name) {
		name = strings.Trim(notInVariable.ReplaceAllString(strings.ToUpper(name), "_"), "_")
		name = "GATEWAY_" + cmp.Or(strings.TrimPrefix(name, "GATEWAY_"), "KEY")
	}
	for slices.ContainsFunc(in.Variables, func(v Variable) bool { return v.Name == name && v.Holds != holds }) {
		name += "_2"
	}
	if !slices.Contains(in.Variables, Variable{name, holds}) {
		in.Variables = append(in.Variables, Variable{name, holds})
	}
	return "${" + name + "}"
}

// withVariables returns headers or variables with nothing in them that may be a secret.
func (in *Instructions) withVariables(agent declared.Agent, values map[string]string) map[string]string {
	safe := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		literal := runtimes.Reference.ReplaceAllString(value, "")
		switch {
		case value == "":
		case display.MaskName(literal) != literal, literal == value && classify.Name(name) != classify.None:
			safe[name] = in.variable(name, "the whole value that the inventory gives "+name)
		default:
			safe[name] = runtimes.Reference.ReplaceAllStringFunc(value, func(written string) string {
				key := written[2 : len(written)-1]
				if agent.Key(key).Action == declared.Keep {
					return in.variable(key, "its kept key "+key)
				}
				return in.variable(key, "what keysweep's probes get as "+key)
			})
		}
	}
	return safe
}

// noteOtherIdentity reports whether the agent signs in with more than fixed headers.
func (in *Instructions) noteOtherIdentity(agent declared.Agent) bool {
	if o := agent.OAuth; o != nil {
		client := in.withVariables(agent, map[string]string{"client_secret": o.ClientSecret})
		in.note(`It must get a token from %s with OAuth client credentials, as the client_id of its "oauth" with the secret %s, send that as "Authorization: Bearer TOKEN", and renew it.`,
			in.address(o.TokenURL), client["client_secret"])
		for _, asked := range [][2]string{{"scopes", strings.Join(o.Scopes, " ")}, {"audience", o.Audience}, {"resource", o.Resource}} {
			if asked[1] != "" {
				in.note("The request for a token has the %s %s.", asked[0], display.WithoutRandomRuns(asked[1]))
			}
		}
	}
	if signer := agent.Identity.HeadersCommand; signer.Given() {
		in.note(`It must also send the headers that its "headers_command", %s, prints.`, display.MaskPath(signer.Words[0]))
	}
	if agent.ClientCert != "" {
		in.note("It must present the client certificate %s.", agent.ClientCert)
	}
	return agent.OAuth != nil || agent.Identity.HeadersCommand.Given() || agent.ClientCert != ""
}
