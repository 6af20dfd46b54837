package reports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

type object = map[string]any

type sarifRule struct{ id, level, meaning string }

// The ids are a contract. Those of keys are their statuses.
var sarifRules = []sarifRule{
	{string(inventory.Reappeared), "error", "A key that was removed is here again"},
	{string(inventory.Mismatched), "error", "A kept key's value or kind differs from the inventory"},
	{string(inventory.Unexpected), "error", "A key is not declared"},
	{string(inventory.Pending), "error", "A key that is to be moved or deleted is still here"},
	{string(inventory.Misplaced), "error", "A kept key is somewhere that it should not be"},
	{string(inventory.Excessive), "error", "A kept key can do more than is declared"},
	{string(inventory.Expired), "error", "A kept key is past its review date"},
	{string(inventory.Missing), "error", "A kept key is not here"},
	{"undeclared-agent", "error", "An agent is not declared"},
	{"access", "error", "An agent has access without a key"},
	{"failed-probe", "error", "A call through the gateway failed"},
	{"not-proved", "warning", "A probe, or what a kept key can do, could not be proved"},
	{"gap", "warning", `Something could not be read, and a key may be in it. An "ignore" with "only: gaps" accepts that`},
	{"skipped-path", "note", "The inventory has a path left unread"},
	{"missing-report", "warning", "An expected machine has no report"},
	{"stale-report", "warning", "A machine's report is too old"},
	{"damaged-report", "warning", "A file cannot be read as a report, or lacks the data behind its verdict"},
}

type sarifResult struct {
	RuleID        string            `json:"ruleId"`
	Level         string            `json:"level"`
	Message       map[string]string `json:"message"`
	Locations     []object          `json:"locations,omitempty"`
	Fingerprints  map[string]string `json:"partialFingerprints"`
	BaselineState string            `json:"baselineState,omitempty"`
	Properties    map[string]string `json:"properties"`
}

// startSARIF writes version 2.1.0 up to its list of results.
func startSARIF(w io.Writer, known []sarifRule, properties object) *display.JSONStream {
	var rules []object
	for _, rule := range known {
		rules = append(rules, object{"id": rule.id, "shortDescription": object{"text": rule.meaning}, "defaultConfiguration": object{"level": rule.level}})
	}
	out := display.NewJSONStream(w)
	out.Open("", '{')
	out.Put("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json")
	out.Put("version", "2.1.0")
	out.Open("runs", '[')
	out.Open("", '{')
	out.Put("tool", object{"driver": object{"name": "keysweep", "rules": rules}})
	out.Put("invocations", []object{{"executionSuccessful": true}})
	out.Put("properties", properties)
	out.Open("results", '[')
	return out
}

// writeSARIF has a result for each place, as viewers show only a result's first.
func writeSARIF(w io.Writer, f *fleet.Fleet) error {
	out := startSARIF(w, sarifRules, object{"verdict": f.Verdict, "machines": len(f.Hosts)})
	for _, key := range f.Keys {
		for _, h := range key.Holdings {
			for _, result := range keyResults(h, f.Changes) {
				out.Put("", result)
			}
		}
	}
	for p := range problemsOf(f) {
		host := cmp.Or(p.host, &fleet.Host{})
		result := newResult(p.sort, host.Name, p.say, p.agent, p.name, cmp.Or(p.path, p.say))
		result.Locations = locate(host, p.path, p.line)
		out.Put("", result)
	}
	return out.Finish()
}

// plainMessage keeps brackets from making a link, and braces from being taken for a placeholder.
var plainMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// newResult tells one result from another by identity, which has no line or process id, as those change.
func newResult(rule, host, message string, identity ...string) sarifResult {
	level := "error"
	if i := slices.IndexFunc(sarifRules, func(r sarifRule) bool { return r.id == rule }); i >= 0 {
		level = sarifRules[i].level
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", append(identity, rule, host)))
	return sarifResult{
		RuleID: rule, Level: level, Message: map[string]string{"text": plainMessage.Replace(display.Escape(joined(": ", host, message)))},
		Fingerprints: map[string]string{"keysweep/v1": fmt.Sprintf("%x", digest[:16])}, Properties: map[string]string{"host": host},
	}
}

func keyResults(h fleet.Holding, changes *fleet.Changes) (results []sarifResult) {
	if !h.Status.IsFinding() {
		return nil
	}
	sightings := h.Sightings
	if wrong := filter(sightings, true); h.Status == inventory.Misplaced && len(wrong) > 0 {
		sightings = wrong
	} else if len(sightings) == 0 {
		sightings = []inventory.Sighting{{}}
	}
	for _, s := range sightings {
		say := fmt.Sprintf("%s (%s) is %s%s", cmp.Or(h.Name, "a key"), joined(", ", h.Kind, h.Fingerprint), h.Status, after(", in ", place(s.Sighting, h.Name, true)))
		result := newResult(string(h.Status), h.Host.Name, say, h.Fingerprint, h.Agent, h.Name, string(s.Source), s.Path, s.Field, s.Unit, s.Process)
		result.Locations = locate(h.Host, s.Path, s.Line)
		p := result.Properties
		p["fingerprint"], p["key_id"], p["agent"], p["action"], p["source"] = h.Fingerprint, h.Host.Report.KeyID, h.Agent, h.Action, string(s.Source)
		if changes.Compared(h.Host) {
			result.BaselineState = cmp.Or(map[string]string{"": "unchanged", fleet.Changed: "updated"}[changes.KindOf(h.Row)], "new")
		}
		results = append(results, result)
	}
	return results
}

// locate puts what has no file at the machine's root, as some viewers refuse a result with no file.
func locate(host *fleet.Host, path string, line int) []object {
	physical := object{"artifactLocation": object{"uri": (&url.URL{Scheme: "file", Path: "/" + strings.TrimLeft(path, "/")}).String()}}
	if line > 0 && path != "" {
		physical["region"] = object{"startLine": line}
	}
	location := object{"physicalLocation": physical}
	if host.Name != "" {
		location["logicalLocations"] = []object{{"name": display.Escape(host.Name), "kind": "resource"}}
	}
	return []object{location}
}
