package inventory

import (
	"errors"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

var kindForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// A nameSet refuses a second declaration of a name.
type nameSet map[string]position

func (s nameSet) add(what, name string, at position, found *problems) {
	switch first, taken := s[name]; {
	case name == "":
		found.add(at, `this %s has no name; add "name:"`, what)
	case display.NameHoldsValue(name):
		found.add(at.of("name"), "this name seems to contain a key's value; write only the name")
	case taken:
		found.add(at, "%s %s is also declared at %s; remove or rename one", what, shown(name), first)
	default:
		s[name] = at
	}
}

// validate also brings letter case and unit names into one form.
func (inv *declarations) validate(found *problems) {
	agents := nameSet{}
	validateEntries(inv.Keys, nil, found)
	for _, a := range inv.Agents {
		agents.add("agent", a.Name, a.position, found)
		a.validate(inv.Gateway, found)
	}
	kept := map[string]*entry{}
	for _, e := range inv.entries() {
		for _, fingerprint := range e.Fingerprint {
			if other := kept[fingerprint]; other != nil && (other.agent == e.agent || (other.Action == keep) != (e.Action == keep)) {
				found.add(e.position, "fingerprint %s is also declared at %s; a value can have only one entry and one action", fingerprint, other.position)
			}
			kept[fingerprint] = e
		}
	}
	for _, s := range inv.Skip {
		s.validate(found)
	}
	for _, i := range inv.Ignore {
		if i.validate(found); kept[i.Fingerprint] != nil && i.Path+i.Unit == "" {
			found.add(i.position, `this item would ignore the key declared at %s wherever it is found; add "path:", or remove the item or the entry`, kept[i.Fingerprint].position)
		}
	}
	for _, r := range inv.Rules {
		r.validate(found)
	}
	if inv.Gateway != nil {
		inv.Gateway.validate(found)
	}
	if inv.Doppler != nil && inv.Doppler.APIHost != "" {
		if _, err := outbound.ParseURL(inv.Doppler.APIHost); err != nil {
			found.add(inv.Doppler.position, `"api_host" %v`, err)
		}
	}
	if inv.Approval != nil {
		inv.Approval.validate(found)
	}
	inv.Issuers.validate(found)
}

func (a *agent) validate(g *gateway, found *problems) {
	a.Unit = unitName(a.Unit)
	a.Doppler.validate(found)
	a.Oauth.validate(a, found)
	validateCommand(a.Restart, a.of("restart"), found)
	if validateIdentity(a.Headers, a.Env, a.HeadersCommand, a.position, found); a.ClientKey != "" && a.ClientCert == "" {
		found.add(a.of("client_key"), `"client_key" needs a "client_cert"`)
	}
	for _, item := range a.Accept {
		item.validate(found)
	}
	for _, program := range a.ForbidPrograms {
		if program == "" || strings.Contains(program, "/") && !path.IsAbs(program) || strings.ContainsAny(program, ", *") {
			found.add(a.of("forbid_programs"), "list each program by its name or its absolute path, as in [kubectl, /opt/bin/deploy]")
		}
	}
	probes := nameSet{}
	for _, p := range a.Probes {
		probes.add("probe", p.Name, p.position, found)
		p.validate(g, found)
	}
	validateEntries(a.Keys, a, found)
	for _, e := range a.Keys {
		switch i := slices.IndexFunc(a.Probes, func(p *probe) bool { return p.Name == e.Probe }); {
		case e.Probe == "":
		case i < 0:
			found.add(e.of("probe"), `this agent has no probe %s; add it under "probes:", or correct the name`, shown(e.Probe))
		case a.Probes[i].Expect != nil && a.Probes[i].Expect.denied:
			found.add(e.of("probe"), "probe %s expects a denial, so it cannot show that the gateway reaches the service; name another probe", shown(e.Probe))
		}
	}
}

func unitName(written string) string {
	if written == "" {
		return ""
	}
	return strings.TrimSuffix(written, ".service") + ".service"
}

func (d *dopplerScope) validate(found *problems) {
	if d != nil && (d.Project == "" || d.Config == "") {
		found.add(d.position, `"doppler" needs both "project" and "config"`)
	}
}

func validateEntries(entries []*entry, owner *agent, found *problems) {
	names := nameSet{}
	for _, e := range entries {
		e.agent, e.Action, e.Kind = owner, strings.ToLower(e.Action), strings.ToLower(e.Kind)
		names.add("key", e.Name, e.position, found)
		for i := range e.Fingerprint {
			validateFingerprint(&e.Fingerprint[i], e.of("fingerprint"), found)
		}
		if e.GatewayFingerprint != "" {
			validateFingerprint(&e.GatewayFingerprint, e.of("gateway_fingerprint"), found)
		}
		e.validateIssuer(found)
		validateCommand(e.RevokeCommand, e.of("revoke_command"), found)
		validateCommand(e.CheckCommand, e.of("check_command"), found)
		for i := range e.In {
			validateGlob(&e.In[i], e.of("in"), found)
		}
		if field, problem := e.problem(); problem != "" {
			found.add(e.of(field), "key %s %s", shown(e.Name), problem)
		} else {
			e.validateRights(found)
		}
	}
}

func (e *entry) problem() (field, problem string) {
	switch {
	case !slices.Contains([]string{keep, move, remove}, e.Action):
		return "action", `needs "action:" with one of keep, move and delete`
	case e.Kind != "" && !kindForm.MatchString(e.Kind):
		return "kind", `has a "kind" that is not valid; copy it from the KIND column of "keysweep scan"`
	case e.Action != keep && (e.Rotates || e.Expires != ""):
		return "action", `is not kept, so "rotates" and "expires" do not apply; remove them`
	case e.Action != keep && e.Optional:
		return "optional", `is not kept, so "optional" does not apply; remove it`
	case e.Action != keep:
		return "", ""
	case e.Reason == "":
		return "reason", `is kept without a reason; add "reason:" and say why it must stay`
	case e.Kind == "" && len(e.Fingerprint) == 0:
		return "kind", `is kept, but nothing says which value is the right one; add "kind:" and "fingerprint:" from "keysweep scan"`
	case e.Rotates && len(e.Fingerprint) > 0:
		return "rotates", `rotates, so its fingerprint will change; remove "fingerprint" or "rotates"`
	}
	return "", ""
}

func validateFingerprint(fingerprint *string, at position, found *problems) {
	if *fingerprint = strings.ToLower(*fingerprint); !secret.IsFingerprint(*fingerprint) {
		*fingerprint = "(not shown)"
		found.add(at, `a fingerprint is 16 hex digits, never the key itself; copy it from "keysweep scan" or "keysweep fingerprint"`)
	}
}

func validateGlob(glob *string, at position, found *problems) {
	if strings.HasPrefix(*glob, "**/") {
		*glob = "/" + *glob
	}
	if !path.IsAbs(*glob) {
		found.add(at, `a path must start with "/" or "**/"; write out "~" and relative paths`)
	} else if *glob = path.Clean(*glob); !doublestar.ValidatePattern(*glob) {
		found.add(at, `a path has an unclosed "[" or "{"; close it, or put a backslash before it`)
	}
}

func (i *ignore) validate(found *problems) {
	if i.Fingerprint != "" {
		validateFingerprint(&i.Fingerprint, i.of("fingerprint"), found)
	}
	if i.Path != "" {
		validateGlob(&i.Path, i.of("path"), found)
	}
	if i.Unit = unitName(i.Unit); i.Fingerprint+i.Path+i.Unit == "" {
		found.add(i.position, `this ignores nothing; add "fingerprint:", "path:" or "unit:"`)
	}
	if i.Only = strings.ToLower(i.Only); i.Only != "" && i.Only != onlyGaps {
		found.add(i.of("only"), `"only" must be "gaps"; leave it out to ignore keys and agents too`)
	} else if i.Only != "" && i.Fingerprint != "" {
		found.add(i.of("only"), `a gap has no fingerprint; remove either "only" or "fingerprint"`)
	}
	if i.Reason == "" {
		found.add(i.position, `this is ignored without a reason; add "reason:"`)
	}
}

func (r *rule) validate(found *problems) {
	if r.Kind = strings.ToLower(r.Kind); !kindForm.MatchString(r.Kind) {
		found.add(r.position, `this rule needs "kind:", in letters, digits and dashes`)
	}
	if validatePattern(r.Pattern, r.of("pattern"), found); r.Pattern == "" {
		found.add(r.position, `this rule needs "pattern:"`)
	}
}

func validatePattern(text string, at position, found *problems) {
	pattern, err := regexp.Compile(text)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		found.add(at, "the pattern is not a regular expression (%s); use Go's syntax, in single quotes", invalid.Code)
	} else if text != "" && (err != nil || pattern.MatchString("")) {
		found.add(at, "the pattern must not match empty text")
	}
}
