package revoke

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

const listedUndecided = 20

// WriteText writes the plan for a person.
func (p *Plan) WriteText(w io.Writer) error {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(display.Escape(fmt.Sprintf(format, args...)) + "\n") }
	section := func(title string, n int) {
		if n > 0 {
			out.WriteString("\n" + title + "\n")
		}
	}
	line("Plan for %s, from %s", cmp.Or(p.Host, p.Root, "this machine"), p.Inventory)
	if p.Finalizes != "" {
		line("It finalizes run %s.", p.Finalizes)
	}
	if p.Approvals > 0 {
		line("Requested by %s, on %s", cmp.Or(strings.TrimSpace(p.Requester+" "+p.RequesterKey), "nobody yet"), p.Created.UTC().Format(display.DateAndTime))
		line("Needs %s for %s, until %s", display.Count(p.Approvals, "approval"), cmp.Or(listed(p.Agents), "the host"), p.Expires.UTC().Format(display.DateAndTime))
	}
	section("KEYS", len(p.Keys))
	for _, k := range p.Keys {
		what := map[string]string{"move": "moves behind the gateway", "delete": "is deleted", "keep": "is kept; only its misplaced copies are removed"}[k.Action]
		if p.Finalizes != "" {
			what = map[string]string{"move": "has moved behind the gateway", "delete": "has been deleted"}[k.Action]
		}
		if k.Proof != "" {
			what += ", proved by " + k.Proof
		}
		line("  %-16s  %s %s", cmp.Or(k.Fingerprint, "(restricted)"), k.label(), what)
	}
	section("STEPS", len(p.Steps))
	for i, step := range p.Steps {
		line("%3d. %s", i+1, p.describe(step))
		for _, note := range step.Notes {
			line("       %s", note)
		}
		if step.Irreversible && (step.Action != AtIssuer || step.Issuer == "") { // an issuer's notes say so
			line("       This cannot be undone.")
		}
	}
	section("UNDECIDED (left alone until the inventory says what to do with them)", len(p.Undecided))
	for _, k := range p.Undecided[:min(len(p.Undecided), listedUndecided)] {
		line("  %s  %s, %s", k.Fingerprint, k.label(), k.Status)
	}
	if more := len(p.Undecided) - listedUndecided; more > 0 {
		line(`  and %d more; see "keysweep scan"`, more)
	}
	section("WARNINGS", len(p.Warnings))
	for _, warning := range p.Warnings {
		line("  %s", warning)
	}
	line("")
	line("%s", p.summary())
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *Plan) summary() string {
	if len(p.Steps) == 0 {
		return map[bool]string{false: "There is nothing to remove.", true: "There is nothing to revoke."}[p.Finalizes != ""]
	}
	text := display.Count(len(p.Steps), "step") + "."
	if manual := len(slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool { return s.Action != Manual })); manual > 0 {
		text = fmt.Sprintf("%s, %d by hand. The run is not complete until you have done the steps marked BY HAND.", display.Count(len(p.Steps), "step"), manual)
	}
	if len(p.Probed) > 0 {
		text += fmt.Sprintf(" The probes of %s must pass before and after the steps.", strings.Join(p.Probed, ", "))
	}
	if p.RollbackOnFailure {
		text += " If the run fails, it is rolled back."
	}
	return text
}

// listed joins names, of which "" is the host's.
func listed(names []string) string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = cmp.Or(names[i], "the host")
	}
	return strings.Join(names, ", ")
}

func (k Key) label() string {
	if k.Agent == "" {
		return cmp.Or(k.Name, "a key")
	}
	return cmp.Or(k.Name, "a key") + " of " + k.Agent
}

func (p *Plan) describe(s Step) string {
	var names []string
	for _, fingerprint := range s.Fingerprints {
		if k, _ := p.key(fingerprint); !slices.Contains(names, k.Name) {
			names = append(names, k.Name)
		}
	}
	keys := cmp.Or(strings.Join(names, ", "), s.Secret)
	if len(s.Servers) > 0 && (s.Action == Edit || s.Action == Manual) {
		return s.describeServers(keys)
	}
	switch s.Action {
	case DopplerDelete:
		return fmt.Sprintf("Delete %s from Doppler config %s", s.Secret, s.Doppler)
	case Edit:
		return fmt.Sprintf("Take %s out of %s", keys, s.Path)
	case Blank:
		return fmt.Sprintf("Overwrite %s in %s", keys, s.Path)
	case Remove:
		return fmt.Sprintf("Delete the file %s, which holds %s", s.Path, keys)
	case Stop:
		return strings.TrimSuffix(fmt.Sprintf("Stop %s, so that its databases can be changed: %s", s.Agent, display.Command(s.Command...)), ": ")
	case Scrub:
		return fmt.Sprintf("Overwrite %s in the database %s", keys, s.Path)
	case Discard:
		return fmt.Sprintf("Delete the folder %s, which holds %s", s.Path, keys)
	case Reload:
		return "Reload systemd's unit files"
	case Restart:
		return fmt.Sprintf("Restart %s, which holds %s: %s", s.Agent, keys, display.Command(s.Command...))
	case DestroyUndo:
		return "Destroy the undo file of run " + p.Finalizes
	case AtIssuer:
		switch {
		case len(s.Command) > 0:
			return fmt.Sprintf("Revoke %s: %s", keys, display.Command(s.Command...))
		case s.Issuer != "":
			return fmt.Sprintf("Revoke %s at its issuer, %s", keys, s.Issuer)
		case p.leaves(Key{Name: keys}):
			return fmt.Sprintf("Do not revoke %s; it stays removed, not revoked", keys)
		}
		return fmt.Sprintf("BY HAND: revoke %s at its issuer", keys)
	case Signal:
		return fmt.Sprintf("End pid %d (%s), which holds %s", s.PID, s.Process, keys)
	}
	where := s.Path
	if s.Doppler != "" {
		where = "Doppler config " + s.Doppler
	} else if s.Path == "" {
		where = fmt.Sprintf("pid %d (%s)", s.PID, s.Process)
	}
	return fmt.Sprintf("BY HAND: deal with %s in %s", cmp.Or(keys, "the keys to remove"), where)
}
