package revoke

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/approval"
)

const (
	maxPlanSize = 64 << 20
	lacksAField = `it lacks its "schema", "keys", "probed" or "steps"`
)

// LoadPlan reads a plan's file, and the signatures beside it.
func LoadPlan(name string) (*Plan, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plan, err := ReadPlan(file)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	if plan.RequesterKey != "" {
		plan.signatures, plan.unreadable, err = approval.Beside(name)
	}
	return plan, err
}

// ReadPlan reads a plan's JSON. No error quotes it.
func ReadPlan(r io.Reader) (*Plan, error) {
	file, err := io.ReadAll(io.LimitReader(r, maxPlanSize+1))
	if err != nil {
		return nil, err
	} else if len(file) > maxPlanSize {
		return nil, fmt.Errorf("it has more than %d MiB; make several plans with --only", maxPlanSize>>20)
	}
	return parsePlan(file)
}

// File returns the bytes that the plan was read from, which are those to sign.
func (p *Plan) File() []byte { return slices.Clone(p.file) }

func parsePlan(file []byte) (*Plan, error) {
	data, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	plan := Plan{file: file}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // one could be a limit on a step
	err := decoder.Decode(&plan)
	if plan.Schema != planSchema && strings.HasPrefix(plan.Schema, "keysweep.plan/") {
		return nil, &approval.BadPlan{File: file, Text: "it was written by a newer keysweep; upgrade keysweep"}
	}
	if fault := plan.fault(data, err); fault != "" {
		return nil, &approval.BadPlan{File: file, Text: `it is not a plan saved by "keysweep plan -o FILE": ` + fault, Lacking: fault == lacksAField}
	}
	return &plan, nil
}

func (p *Plan) fault(data []byte, err error) string {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	syntax, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case malformed:
		return fmt.Sprintf("it is not valid JSON from line %d on", lineAt(syntax.Offset))
	case isMistyped:
		return fmt.Sprintf("a field on line %d has the wrong type", lineAt(mistyped.Offset))
	case err != nil && p.Schema == planSchema:
		return "it has a field that this keysweep does not know, or a date in another form"
	case p.Schema != planSchema || p.Keys == nil || p.Steps == nil || p.Probed == nil:
		return lacksAField
	}
	for i, step := range p.Steps {
		known := []Action{DopplerDelete, Edit, Blank, Remove, Stop, Scrub, Discard, Reload, Restart, Signal, Manual, AtIssuer}
		if p.Finalizes != "" {
			known = []Action{AtIssuer, DestroyUndo}
		}
		if !slices.Contains(known, step.Action) || step.Action == AtIssuer && len(step.Fingerprints) != 1 {
			return fmt.Sprintf("step %d is not a kind of step that this keysweep knows", i+1)
		}
	}
	return ""
}
