package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
)

// A caller is an identity with its values filled in.
type caller struct {
	headers     http.Header
	env         []string
	certificate *tls.Certificate
	anonymous   bool
	// token is left to the SDK to send.
	token *oauth2.Token
	mask  *mask
	trace *trace
}

// Format keeps values out of anything printed.
func (caller) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "a caller") }

var reference = regexp.MustCompile(`\$\{([^{}]+)\}`)

// NeedsSweep reports whether the identity of an agent that has probes names one of its kept keys.
func NeedsSweep(agents []declared.Agent) bool {
	kept, _ := References(agents)
	return len(kept) > 0
}

// References returns the names in the probes' identities: of kept keys, and of variables of keysweep's own.
func References(agents []declared.Agent) (kept, variables []string) {
	for _, agent := range agents {
		for _, probe := range agent.Probes {
			for _, values := range []map[string]string{agent.Identity.Headers, agent.Identity.Env, credentialsOf(agent.OAuth), probe.Override.Headers, probe.Override.Env} {
				for _, named := range reference.FindAllStringSubmatch(strings.Join(slices.Collect(maps.Values(values)), " "), -1) {
					if agent.Key(named[1]).Action == declared.Keep {
						kept = append(kept, named[1])
					} else {
						variables = append(variables, named[1])
					}
				}
			}
		}
	}
	return kept, slices.Compact(slices.Sorted(slices.Values(variables)))
}

func (c Checker) identify(ctx context.Context, k call) (who caller, err error) {
	who = caller{headers: http.Header{}, env: []string{"KEYSWEEP_PROBE=" + k.Name}, anonymous: k.anonymous, mask: &mask{}}
	who.trace, c.Lookup = c.newTrace(k, who.mask), who.mask.noting(c.Lookup)
	if k.anonymous {
		return who, c.addHost(k, who)
	}
	env := map[string]string{"KEYSWEEP_AGENT": k.agent.Name}
	for _, values := range []map[string]string{k.agent.Identity.Env, k.Override.Env} {
		if err := c.fill(k.agent, values, func(name, value string) { env[name] = value }); err != nil {
			return who, err
		}
	}
	for name, value := range env {
		if value != "" {
			who.env = append(who.env, name+"="+value)
		}
	}
	if k.Command.Given() || c.overStdio(k.Probe) {
		return who, nil
	}
	if k.agent.ClientCert != "" {
		if who.certificate, err = loadCertificate(k.agent.ClientCert, k.agent.ClientKey); err != nil {
			return who, fmt.Errorf("the client certificate cannot be used: %w", err)
		}
	}
	if err := c.addToken(ctx, k, &who); err != nil {
		return who, err
	}
	return who, c.addHeaders(ctx, k, who)
}

// addHost keeps a call with no identity from going to another virtual host, whose refusal would prove nothing.
func (c Checker) addHost(k call, who caller) error {
	host := map[string]string{}
	for _, headers := range []map[string]string{k.agent.Identity.Headers, k.Override.Headers} {
		for name, value := range headers {
			if strings.EqualFold(name, "Host") {
				host["Host"] = value
			}
		}
	}
	return c.fill(k.agent, host, who.headers.Set)
}

func (c Checker) addHeaders(ctx context.Context, k call, who caller) error {
	set := func(name, value string) {
		if who.headers.Set(name, strings.TrimSpace(value)); who.headers.Get(name) == "" {
			who.headers.Del(name)
		}
	}
	if err := c.fill(k.agent, k.agent.Identity.Headers, set); err != nil {
		return err
	}
	signer := k.agent.Identity.HeadersCommand
	if k.Override.HeadersCommand.Given() {
		signer = k.Override.HeadersCommand
	}
	if signer.Given() {
		const mostHeaderBytes = 64 << 10
		output, err := outbound.CommandOutput(ctx, signer, who.env, mostHeaderBytes)
		if err == nil {
			err = readHeaders(output, func(name, value string) {
				who.mask.note(value)
				set(name, value)
			})
		}
		if err != nil {
			return fmt.Errorf("headers_command: %w", err)
		}
	}
	// Taking out what is not there would leave the probe with the agent's full identity.
	for name, value := range k.Override.Headers {
		if value == "" && who.headers.Get(name) == "" && len(k.Override.Headers) == 1 && !k.Override.HeadersCommand.Given() && !k.replacesToken() {
			return fmt.Errorf("the probe removes the header %s, but the agent does not send that header", name)
		}
	}
	if err := c.fill(k.agent, k.Override.Headers, set); err != nil {
		return err
	}
	for name := range who.headers {
		if strings.ContainsFunc(who.headers.Get(name), func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
			return fmt.Errorf("the header %s would have a line break or another control character", name)
		}
	}
	return nil
}

// fill hands use each value with its references replaced. What they stand for is not searched again.
func (c Checker) fill(agent declared.Agent, values map[string]string, use func(name, value string)) (err error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		use(name, reference.ReplaceAllStringFunc(values[name], func(written string) string {
			value, lookupErr := c.Lookup(agent.Name, written[2:len(written)-1])
			if err == nil {
				err = lookupErr
			}
			return value.Reveal()
		}))
	}
	return err
}

var headerName = regexp.MustCompile(`^[\w.-]{1,100}$`)

func readHeaders(output []byte, set func(name, value string)) error {
	headers := map[string]string{}
	if json.Unmarshal(output, &headers) != nil {
		for line := range bytes.Lines(output) {
			if name, value, ok := strings.Cut(strings.TrimSpace(string(line)), ":"); ok {
				headers[name] = value
			} else if name != "" {
				headers[""] = ""
			}
		}
	}
	if len(headers) == 0 {
		return errors.New("it printed no header")
	}
	for name, value := range headers {
		if !headerName.MatchString(name) {
			return errors.New(`it must print only "Name: value" lines, or a JSON object of strings`)
		}
		set(name, value)
	}
	return nil
}
