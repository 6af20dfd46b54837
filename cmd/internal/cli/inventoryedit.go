package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

const editHelp = `The inventory is changed in place, and started if there is none. Its comments and
order stay. Nothing is written unless the result is a valid inventory.`

func (s *sweeper) loadToEdit(cmd *cobra.Command) (*inventory.Inventory, error) {
	if err := s.prepareEdit(cmd); err != nil {
		return nil, err
	}
	inv, err := amend.Load(s.inventoryToEdit())
	return inv, withHint(err, "nothing was changed; "+inventoryHint(err))
}

func (s *sweeper) sweepToEdit(cmd *cobra.Command, inv *inventory.Inventory) (*inventory.Report, error) {
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	seen, err := s.takeSweep(ctx, inv)
	if err != nil {
		return nil, err
	} else if ctx.Err() != nil {
		return nil, errors.New("the sweep was interrupted, and nothing was changed")
	}
	return seen.Diff(inventory.DiffOptions{}), nil
}

// edit saves a change, and says so.
func (f *sharedFlags) edit(what string, change func(*amend.Editor)) error {
	_, written, err := amend.Edit(f.inventoryToEdit(), change)
	switch {
	case err != nil && len(written) == 0:
		return withHint(err, "nothing was changed")
	case err != nil:
		return withHint(err, "already changed: "+strings.Join(written, ", "))
	case len(written) == 0:
		what += "; the inventory already says so"
	default:
		what += "; saved in " + strings.Join(written, ", ")
	}
	_, err = fmt.Println(display.Escape(display.WithoutRandomRuns(what)))
	return err
}

func registerGrant(cmd *cobra.Command, g *amend.Grant) {
	cmd.Flags().StringVar(&g.Reason, "reason", "", "say in `TEXT` why")
	cmd.Flags().StringVar(&g.Expires, "expires", "", "let it apply only until `DATE`, as YYYY-MM-DD")
	_ = cmd.MarkFlagRequired("reason") // it has just been added
}

// refuseEmpty keeps an unset shell variable from widening what is allowed.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && slices.Contains([]string{"", "[]", `[""]`}, strings.TrimSpace(flag.Value.String())) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func newInventoryIgnoreCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	var what amend.Ignored
	var grant amend.Grant
	cmd := &cobra.Command{
		Use:   "ignore [KEY] --reason TEXT",
		Short: "Ignore a false alarm, or accept a gap",
		Long: `Add an item to the inventory's "ignore". KEY is a fingerprint, or a name that a sweep
then looks up. Without KEY, every key and gap in --path or --unit is ignored. To accept
a gap and still have the keys there reported, add "--only gaps".

` + editHelp,
		Example: `  sudo keysweep inventory ignore 77b0e2c41a9d0f35 --reason 'fixture in a test'
  sudo keysweep inventory ignore --path /srv/archive --only gaps --reason 'locked backups'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return s.ignore(cmd, args, what, grant) },
	}
	s.registerForEdits(cmd)
	registerGrant(cmd, &grant)
	cmd.Flags().StringVar(&what.Path, "path", "", "only in this file or folder, or those that match this `GLOB`")
	cmd.Flags().StringVar(&what.Unit, "unit", "", "only in the processes of the systemd unit `NAME`")
	cmd.Flags().StringVar(&what.Only, "only", "", "ignore only `gaps`, and no key or agent")
	return cmd
}

func (s *sweeper) ignore(cmd *cobra.Command, args []string, what amend.Ignored, grant amend.Grant) error {
	if err := refuseEmpty(cmd, "path", "unit", "only", "reason", "expires"); err != nil {
		return err
	} else if len(args) == 0 && what.Path+what.Unit == "" || slices.Contains(args, "") {
		return errors.New("say what to ignore: a key, --path or --unit")
	}
	inv, err := s.loadToEdit(cmd)
	if err != nil {
		return err
	}
	if len(args) == 1 {
		if what.Fingerprint = strings.ToLower(args[0]); !secret.IsFingerprint(what.Fingerprint) {
			report, err := s.sweepToEdit(cmd, inv)
			if err != nil {
				return err
			}
			p, err := s.proposalFor(report, args[0])
			if what.Fingerprint = p.Row.Fingerprint; err != nil {
				return err
			}
		}
	}
	return s.edit("ignored: "+strings.Join(strings.Fields(what.Only+" "+what.Fingerprint+" "+what.Path+" "+what.Unit), " "), func(e *amend.Editor) { e.Ignore(grant, what) })
}

func newInventoryAcceptCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	var what draft.Acceptance
	var grant amend.Grant
	cmd := &cobra.Command{
		Use:   "accept KIND --agent NAME --reason TEXT",
		Short: "Let an agent keep some access that needs no key",
		Long: `Add an item to an agent's "accept". Without a flag that narrows it, it accepts all of
the agent's access of that kind, also any that it gets later. KIND is one of:
  ` + strings.Join(declared.AccessKinds, "\n  ") + "\n\n" + editHelp,
		Example: `  sudo keysweep inventory accept sudo --agent bot --program systemctl --reason 'restarts its worker'`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			what.Kind = strings.ToLower(args[0])
			return s.accept(cmd, what, grant)
		},
	}
	s.registerForEdits(cmd)
	registerGrant(cmd, &grant)
	cmd.Flags().StringVar(&what.Path, "path", "", "only the access with this path, or one that matches this `GLOB`")
	cmd.Flags().StringArrayVar(&what.Programs, "program", nil, "only sudo rules for the program `NAME`; can be repeated")
	cmd.Flags().StringVar(&what.Server, "server", "", "only the direct server called `NAME`")
	cmd.Flags().StringVar(&what.Target, "target", "", "only a direct server with this address or command, as `TEXT` from the report")
	return cmd
}

func (s *sweeper) accept(cmd *cobra.Command, what draft.Acceptance, grant amend.Grant) error {
	if err := refuseEmpty(cmd, "path", "program", "server", "target", "reason", "expires"); err != nil {
		return err
	} else if s.agent == "" {
		return errors.New("name the agent with --agent")
	}
	inv, err := s.loadToEdit(cmd)
	report := &inventory.Report{}
	if err == nil && settingsOf(inv).Agent(s.agent).Name == "" {
		report, err = s.sweepToEdit(cmd, inv)
	}
	if err != nil {
		return err
	}
	return s.edit(fmt.Sprintf("accepted: %s of %s", what.Kind, s.agent), func(e *amend.Editor) {
		declareIfSeen(e, report, s.agent)
		e.Accept(s.agent, what, grant)
	})
}
