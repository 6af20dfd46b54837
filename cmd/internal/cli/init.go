package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

func newInitCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	var users []string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Draft an inventory from a sweep",
		Long: `Sweep this machine and print a draft inventory: its agents, their keys, and a
proposed action (keep, move or delete) for each key. The draft keeps only the keys
that an agent needs for Slack, its model and the gateway.

The draft is a valid inventory, but each question that you must answer is a comment
marked DECIDE, and "keysweep plan" refuses while one is left. "keysweep triage" goes
through them, or you can answer each in the file and delete it.
With --output, an existing file is never overwritten.`,
		Example: `  sudo keysweep init -o inventory.yaml
  sudo keysweep init --user bot -o inventory.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.draft(cmd, users) },
	}
	s.register(cmd)
	s.registerDeep(cmd, &s.options.Deep)
	s.registerMemory(cmd)
	cmd.Flags().StringArrayVar(&users, "user", nil, "treat the Unix account `NAME` as an agent, even if no agent is recognised there; can be repeated")
	return cmd
}

func (s *sweeper) draft(cmd *cobra.Command, users []string) error {
	for _, name := range []string{"inventory", "agent", "format"} {
		if cmd.Flag(name).Changed {
			return withHint(fmt.Errorf("init does not take --%s", name), "init reads no inventory, and writes YAML to standard output or to -o FILE")
		}
	}
	if err := s.prepare(cmd); err != nil {
		return err
	}
	guide := declared.GuideOf(&s.options)
	for _, user := range users {
		guide.Agents, guide.Readers = append(guide.Agents, declared.KnownAgent{Name: user, User: user}), append(guide.Readers, user)
	}
	out, err := s.createOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	seen, err := s.takeSweep(ctx, nil)
	if err != nil {
		return err
	} else if ctx.Err() != nil {
		return errors.New("the sweep was interrupted, and nothing was written")
	}
	for _, user := range users {
		if seen.Result.Readers[user] == "" {
			return withHint(fmt.Errorf("this machine has no account %q", user), "give its name as in /etc/passwd, or its numeric id")
		}
	}
	report := seen.Diff(inventory.DiffOptions{})
	drafted := draft.Write(report)
	if err := out.write(func(w io.Writer) error {
		_, err := io.WriteString(w, drafted.Text)
		return err
	}); err != nil {
		return fmt.Errorf("writing the draft: %w", err)
	}
	s.adviseOnDraft(cmd, drafted, out.replaces)
	if len(report.Gaps) > 0 {
		return exitCode(exitGaps)
	}
	return nil
}

func (s *sweeper) adviseOnDraft(cmd *cobra.Command, drafted draft.Draft, file string) {
	fmt.Fprintf(os.Stderr, "keysweep: drafted %s and %s, with %s marked DECIDE\n",
		display.Count(drafted.Agents, "agent"), display.Count(drafted.Keys, "key"), display.Count(drafted.Decisions, "point"))
	if file != "" {
		flags := append(givenFlags(cmd, "state-dir", "root", "process-tree", "rules", "deep", "memory"), "-i", file)
		fmt.Fprintln(os.Stderr, "keysweep: hint: answer each DECIDE comment and delete it, or run:", display.Escape(spell("keysweep triage", flags)))
	}
}
