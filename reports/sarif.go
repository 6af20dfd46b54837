package reports

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
	"github.com/keysweep/keysweep/scan"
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
	{"overdue", "warning", "A key is past its review date, which its status does not show"},
	{"undeclared-agent", "error", "An agent is not declared"},
	{"access", "error", "An agent has access without a key"},
	{"failed-probe", "error", "A call through the gateway failed"},
	{"gateway-finding", "error", "The gateway's logs show a fault"},
	{"gateway-gap", "warning", "A part of the gateway's logs could not be read or judged"},
	{"not-proved", "warning", "A probe, or what a kept key can do, could not be proved"},
	{"gap", "warning", `Something could not be read, and a key may be in it. An "ignore" with "only: gaps" accepts that`},
	{"skipped-path", "note", "The inventory has a path left unread"},
	{"missing-report", "warning", "An expected machine has no report"},
	{"stale-report", "warning", "A machine's report is too old"},
	{"damaged-report", "warning", "A file cannot be read as a report, or lacks the data behind its verdict"},
}

// severities are GitHub's scores for high, medium and low.
var severities = map[string]string{"error": "8.0", "warning": "5.0", "note": "2.0"}

func (r sarifRule) descriptor() object {
	help := `The same command without "--format sarif" shows the details.`
	if remedy := remedies[inventory.Status(r.id)]; remedy != "" {
		help = sentence(remedy) + " " + help
	}
	return object{
		"id": r.id, "shortDescription": object{"text": r.meaning}, "fullDescription": object{"text": r.meaning + "."}, "help": object{"text": help},
		"defaultConfiguration": object{"level": r.level}, "properties": object{"tags": []string{"security"}, "security-severity": severities[r.level]},
	}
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
		rules = append(rules, rule.descriptor())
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

// lineHash is the only fingerprint that GitHub reads. It makes one alert of the results that share it.
const lineHash = "primaryLocationLineHash"

// writeSARIF has a result for each place, as viewers show only a result's first.
func writeSARIF(w io.Writer, f *fleet.Fleet) error {
	out, alike := startSARIF(w, sarifRules, object{"verdict": f.Verdict, "machines": len(f.Hosts)}), map[string]int{}
	put := func(result sarifResult) {
		hash := result.Fingerprints[lineHash]
		if alike[hash]++; alike[hash] > 1 {
			result.Fingerprints[lineHash] += fmt.Sprint(":", alike[hash])
		}
		out.Put("", result)
	}
	for c := range f.Claims() {
		for _, result := range claimResults(c, f) {
			put(result)
		}
	}
	for p := range problemsOf(f) {
		host := cmp.Or(p.host, &fleet.Host{})
		result := newResult(p.sort, host.Name, p.say, p.agent, p.name, cmp.Or(p.path, p.say))
		result.Locations = locate(host, p.path, p.line)
		put(result)
	}
	if out.Close(); !isMany(f) { // GitHub lets an upload replace the last one of its category
		out.Put("automationDetails", object{"id": "keysweep/" + display.Escape(f.Hosts[0].Name) + "/"})
	}
	return out.Finish()
}

// plainMessage keeps brackets from making a link, and braces from being taken for a placeholder.
var plainMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func levelOf(rule string) string {
	if i := slices.IndexFunc(sarifRules, func(r sarifRule) bool { return r.id == rule }); i >= 0 {
		return sarifRules[i].level
	}
	return "error"
}

// newResult tells one result from another by identity, which has no line or process id, as those change.
func newResult(rule, host, message string, identity ...string) sarifResult {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", append(identity, rule, host)))
	id := hex.EncodeToString(digest[:16])
	return sarifResult{
		RuleID: rule, Level: levelOf(rule), Message: map[string]string{"text": plainMessage.Replace(display.Escape(joined(": ", host, message)))},
		Fingerprints: map[string]string{"keysweep/v1": id, lineHash: id}, Properties: map[string]string{"host": host},
	}
}

func claimResults(c *fleet.Claim, f *fleet.Fleet) (results []sarifResult) {
	key := fmt.Sprintf("%s (%s)%s", cmp.Or(c.Name, "a key"), joined(", ", c.Kind, c.Fingerprint), after(" of ", c.Agent))
	add := func(rule, say string, s scan.Sighting) {
		result := newResult(rule, c.Host.Name, say, c.Fingerprint, c.Agent, c.Name, string(s.Source), s.Path, s.Field, s.Unit, s.Process)
		result.Locations = locate(c.Host, fileOf(s), s.Line)
		p := result.Properties
		p["fingerprint"], p["key_id"], p["agent"], p["action"], p["source"] = c.Fingerprint, c.Host.Report.KeyID, c.Agent, c.Action, string(s.Source)
		p["owner"], p["reason"], p["review_by"] = c.Owner, c.Reason, c.Expires
		if f.Changes.Compared(c.Host) && rule == string(c.Status) {
			result.BaselineState = cmp.Or(map[string]string{"": "unchanged", fleet.Changed: "updated"}[f.Changes.KindOf(c)], "new")
		}
		results = append(results, result)
	}
	if c.Status.IsFinding() {
		sightings := c.Sightings
		if wrong := filter(sightings, true); c.Status == inventory.Misplaced && len(wrong) > 0 {
			sightings = wrong
		} else if len(sightings) == 0 {
			sightings = []inventory.Sighting{{}}
		}
		for _, s := range sightings {
			add(string(c.Status), fmt.Sprintf("%s is %s%s", key, c.Status, after(", in ", place(s.Sighting, c.Name, true))), s.Sighting)
		}
	}
	if c.Overdue && c.Status != inventory.Expired {
		add("overdue", key+" was due for review on "+c.Expires, scan.Sighting{})
	}
	return results
}
