package inventory

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/theory/jsonpath"

	"github.com/keysweep/keysweep/internal/outbound"
)

// This file has the part of the format that describes the gateway and the probes.

const (
	defaultProbeTimeout = 30 * time.Second
	defaultMaxResponse  = 4 << 20
	largestMaxResponse  = 16 << 20
)

type gateway struct {
	position
	URL, Transport, CAFile, AllowAnonymous string
	Command                                []string
	Timeout                                time.Duration
	MaxResponse                            size
	Denials                                []*denial
	Doppler                                *dopplerScope
	Logs                                   *logs
}

type denial struct {
	position
	Status  int
	Code    *int
	Pattern string
}

type probe struct {
	position
	Name, Tool, URL         string
	Arguments               json.RawMessage
	HTTP                    *request
	Command, HeadersCommand []string
	Headers, Env            map[string]string
	Expect                  *expectation
	Harmless                bool
	Timeout                 time.Duration
}

type request struct {
	position
	Method, URL string
	Body        json.RawMessage
}

type expectation struct {
	position
	denied        bool
	Contains      []string
	Pattern, Path string
	Equals        json.RawMessage
	Status        int
}

func (g *gateway) validate(found *problems) {
	g.Doppler.validate(found)
	g.Logs.validate(found)
	validateCommand(g.Command, g.of("command"), found)
	if err := checkURL(g.URL); g.URL != "" && err != nil {
		found.add(g.of("url"), "the gateway's url %v", err)
	}
	g.Transport = strings.TrimSuffix(snakeCase(g.Transport), "_http")
	switch stdio := len(g.Command) > 0; {
	case stdio && g.URL != "":
		found.add(g.position, `the gateway has both "url" and "command"; keep one`)
	case stdio && g.Transport != "" && g.Transport != "stdio", !stdio && !slices.Contains([]string{"", "streamable", "http", "sse"}, g.Transport):
		found.add(g.of("transport"), `"transport" must be streamable or sse with a "url", or stdio with a "command"`)
	case g.MaxResponse > largestMaxResponse:
		found.add(g.of("max_response"), `"max_response" can be at most %dMiB`, largestMaxResponse>>20)
	case slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(g.AllowAnonymous)):
		found.add(g.of("allow_anonymous"), `"allow_anonymous" must give the reason why callers with no identity are allowed; leave it out if the gateway must refuse them`)
	}
	for _, d := range g.Denials {
		validatePattern(d.Pattern, d.of("pattern"), found)
		refusal := d.Status/100 == 3 || d.Status/100 == 4 && d.Status != http.StatusTooManyRequests
		if d.Code == nil && d.Pattern == "" && !refusal {
			found.add(d.position, `this item of "denials" would also match a success or an outage; add "code:" or "pattern:"`)
		}
	}
}

func (p *probe) validate(g *gateway, found *problems) {
	validateCommand(p.Command, p.of("command"), found)
	validateIdentity(p.Headers, p.Env, p.HeadersCommand, p.position, found)
	if p.HTTP != nil {
		p.HTTP.Method = strings.ToUpper(p.HTTP.Method)
		validateProbeURL(p.HTTP.URL, p.HTTP.of("url"), found)
	}
	validateProbeURL(p.URL, p.of("url"), found)
	if field, problem := p.problem(g); problem != "" {
		found.add(p.of(field), "probe %s %s", shown(p.Name), problem)
	} else if p.Expect != nil {
		p.Expect.validate(found)
	}
}

func (p *probe) problem(g *gateway) (field, problem string) {
	tool, plain, command := p.Tool != "", p.HTTP != nil, len(p.Command) > 0
	overStdio := tool && p.URL == "" && g != nil && len(g.Command) > 0
	switch {
	case tool == plain && (tool || !command), command && (tool || plain):
		return "name", `needs exactly one of "tool:", "http:" and "command:"`
	case !tool && (p.Arguments != nil || p.URL != ""):
		return "name", `calls no tool, so "arguments" and "url" do not apply; a request's address goes under "http:"`
	case p.Arguments != nil && p.Arguments[0] != '{':
		return "arguments", `needs "arguments" with names, such as {query: up}`
	case plain && p.HTTP.Method != "" && !token.MatchString(p.HTTP.Method):
		return "http", `has a "method" that is not a valid HTTP method`
	case (command || overStdio) && len(p.Headers)+len(p.HeadersCommand) > 0:
		return "headers", `runs a command, which gets no headers; use "env:"`
	case p.Expect == nil && !command:
		return "name", `needs "expect:", because getting an answer proves nothing by itself; write "expect: {contains: ...}" or "expect: denied"`
	case p.Expect != nil && p.Expect.denied && command:
		return "expect", `is a command, so it cannot use "expect: denied": a failure looks the same as a denial; make the command exit with 0 when it is denied`
	case p.Expect != nil && p.Expect.Status != 0 && (!plain || p.Expect.Status/100 != 2):
		return "expect", `can expect a "status" only if it is an "http" probe, and only a 2xx one; to expect a refusal, write "expect: denied"`
	}
	return "", ""
}

func (e *expectation) validate(found *problems) {
	validatePattern(e.Pattern, e.of("pattern"), found)
	if e.Path != "" && e.Path[0] != '$' { // as jq and people write it
		e.Path = strings.Replace("$."+strings.TrimPrefix(e.Path, "."), "$.[", "$[", 1)
	}
	switch _, err := jsonpath.Parse(e.Path); {
	case e.Path != "" && err != nil:
		found.add(e.of("path"), `"path" is not a JSONPath; write it as "$.series[0].name", in quotes`)
	case e.Path == "" && e.Equals != nil:
		found.add(e.position, `"equals" needs a "path"`)
	case slices.Contains(e.Contains, ""):
		found.add(e.of("contains"), `"contains" is empty, so any answer would pass`)
	case !e.denied && len(e.Contains) == 0 && e.Pattern+e.Path == "":
		found.add(e.position, `this "expect" checks no content, so any answer would pass; add "contains:", "pattern:" or "path:"`)
	}
}

// checkURL refuses a login in an address, as the call with no identity would carry it.
func checkURL(address string) error {
	parsed, err := outbound.ParseURL(address)
	if err == nil && parsed.User != nil {
		return errors.New(`contains a user name or password; send credentials under "headers:" instead`)
	}
	return err
}

func validateProbeURL(address string, at position, found *problems) {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme+parsed.Host == "" {
		return
	}
	if err := checkURL(address); err != nil {
		found.add(at, "the url must be a path or a full URL; as a full URL, it %v", err)
	}
}

// token is the form of an HTTP method and of a header's name.
var token = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func validateIdentity(headers, env map[string]string, command []string, at position, found *problems) {
	validateCommand(command, at.of("headers_command"), found)
	for field, values := range map[string]map[string]string{"headers": headers, "env": env} {
		seen := map[string]bool{}
		for name := range values {
			if field == "headers" {
				name = http.CanonicalHeaderKey(name)
			}
			if !token.MatchString(name) || seen[name] {
				found.add(at.of(field), `a name under %q is not one word, or is given twice; write "Name: value" once for each`, field)
			}
			seen[name] = true
		}
	}
}

func validateCommand(words []string, at position, found *problems) {
	if len(words) == 1 && strings.Contains(words[0], " ") || len(words) > 0 && words[0] == "" {
		found.add(at, "commands are not run through a shell; write this as a list of words, such as [systemctl, restart, bot]")
	}
}
