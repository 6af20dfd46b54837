package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
)

const (
	checkTimeout  = 30 * time.Second
	revokeTimeout = 2 * time.Minute
	longestWait   = 30 * time.Second
)

// A Key is a value, with its entry if it has one.
type Key struct {
	Credential
	Agent string
	Entry declared.Key
	// LiveAt is the From of an answer that it was live, which came just before an earlier try at revoking it.
	LiveAt string
	// AcceptedBy is the ledger's record of who last accepted it.
	AcceptedBy string
}

// Checkable reports whether anything can say that the key is dead.
func (k Key) Checkable() bool { return k.Entry.CheckCommand.Given() || k.Issuer() != "" }

func (k Key) environment() []string {
	return []string{"KEYSWEEP_AGENT=" + k.Agent, "KEYSWEEP_KEY_NAME=" + k.Entry.Name}
}

func (k Key) input() *strings.Reader { return strings.NewReader(k.Value.Reveal() + "\n") }

// CheckKey is Check, a vendor's rule, or the key's check_command. That prints a word, since an exit code cannot be told from a crash.
func (c Client) CheckKey(ctx context.Context, key Key) Answer {
	if !key.Entry.CheckCommand.Given() {
		if serviceOf(key.Credential) == nil {
			return checkAtVendor(ctx, key)
		}
		return c.Check(ctx, key.Credential)
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	output, err := outbound.PipeThrough(ctx, key.Entry.CheckCommand, key.environment(), key.input(), 1<<10)
	switch state := State(strings.ToLower(strings.TrimSpace(string(output)))); {
	case err != nil:
		return Answer{State: Unknown, Why: "check_command: " + err.Error()}
	case state == Live || state == Dead:
		return Answer{State: state, Why: "its check_command says so", From: "check_command"}
	}
	return Answer{State: Unknown, Why: `its check_command printed neither "live" nor "dead"`}
}

// ErrUnchecked says that a command has run, and that nothing can show what it did.
var ErrUnchecked = errors.New(`its revoke_command succeeded, but there is no "check_command" to confirm that the key no longer works`)

// RevokeKey is Revoke, or the key's revoke_command. It returns no error only once the key has been seen refused.
func (c Client) RevokeKey(ctx context.Context, key Key) (Answer, error) {
	if !key.Entry.RevokeCommand.Given() {
		return c.Revoke(ctx, key.Credential)
	}
	// A key with a command of its own may be another instance's, so the issuer speaks for it only once it has accepted it.
	before := c.CheckKey(ctx, key)
	provable := key.Entry.CheckCommand.Given() || before.State == Live || key.LiveAt != "" && key.LiveAt == before.From
	// A vendor's rule says Dead only of a key that it has accepted.
	if before.State == Dead && (provable || serviceOf(key.Credential) == nil) {
		return before, nil
	} else if before.State == Live {
		key.AcceptedBy = key.Witness(before.From)
	}
	if c.Sending != nil {
		if err := c.Sending(before); err != nil {
			return before, fmt.Errorf("its revoke_command was not run: %w", err)
		}
	}
	if err := runRevokeCommand(ctx, key); err != nil {
		return Answer{State: Unknown}, fmt.Errorf("revoke_command: %w", err)
	}
	if !provable {
		return Answer{State: Unknown}, ErrUnchecked
	}
	for pause, end := 100*time.Millisecond, time.Now().Add(cmp.Or(c.Wait, longestWait)); ; pause *= 2 {
		answer := c.CheckKey(ctx, key)
		if answer.State == Dead {
			return answer, nil
		} else if time.Now().After(end) || ctx.Err() != nil {
			return answer, fmt.Errorf("its revoke_command succeeded, but the key is not confirmed dead: it is %s, because %s", answer.State, answer.Why)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pause, time.Until(end))):
		}
	}
}

// runRevokeCommand drops all that the command prints, which may hold the key.
func runRevokeCommand(ctx context.Context, key Key) error {
	ctx, cancel := context.WithTimeout(ctx, revokeTimeout)
	defer cancel()
	cmd, err := outbound.Command(ctx, key.Entry.RevokeCommand, key.environment())
	if err != nil {
		return err
	}
	cmd.Stdin = key.input()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("it ended with %w; run it by hand to see why", err)
	}
	return nil
}
