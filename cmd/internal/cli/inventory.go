package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

func newInventoryCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use: "inventory", Short: "Show the inventory format, check an inventory, or change one from a script", Long: inventoryHelp,
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newInventorySetCommand(shared), newInventoryIgnoreCommand(shared), newInventoryAcceptCommand(shared), &cobra.Command{
		Use:   "check [PATH]",
		Short: "Check an inventory without sweeping",
		Long: `Check an inventory file or folder for mistakes, for example in a pull request. This
reads only the inventory. It needs neither root nor a state folder, and unlike a
sweep it accepts files that other users can write.

Exit codes:
  0  the inventory is valid
  1  it is valid, but something in it has expired or is still marked DECIDE
  2  it is not valid, or cannot be read`,
		Args: cobra.MaximumNArgs(1),
		RunE: shared.checkInventory,
	}, &cobra.Command{
		Use:     "schema",
		Short:   "Print the inventory's JSON Schema, for editors",
		Example: "  keysweep inventory schema -o inventory.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return shared.writeOutput(func(w io.Writer) error {
				_, err := io.WriteString(w, inventory.JSONSchema())
				return err
			})
		},
	})
	return cmd
}

type checkedInventory struct {
	Schema    string   `json:"schema"`
	Inventory string   `json:"inventory"`
	Agents    int      `json:"agents"`
	Keys      int      `json:"keys"`
	Open      []string `json:"open"`
}

func (f *sharedFlags) checkInventory(cmd *cobra.Command, args []string) error {
	if err := f.checkFlags(cmd); err != nil {
		return err
	}
	if len(args) > 0 && (f.inventory != "" || args[0] == "") {
		return errors.New("give exactly one inventory, either as an argument or with -i")
	}
	if f.inventory = cmp.Or(append(args, f.inventoryPath())...); f.inventory == "" {
		return withHint(errors.New("there is no inventory to check"), "give the path of the inventory file or folder")
	}
	inv, open, err := inventory.Review(f.inventory, time.Now())
	if err != nil {
		return withHint(err, inventoryHint(err))
	}
	settings := settingsOf(inv)
	// Sweeps let these pass, so that a mistake in them does not stop the monitoring.
	if _, err = declared.UndoRecipients(settings.UndoTo); err == nil && settings.Approval != nil {
		_, err = approval.ReadRoster(*settings.Approval)
	}
	if err != nil {
		return err
	}
	checked := checkedInventory{"keysweep.inventory-check/1", f.inventory, len(settings.Agents), len(settings.HostKeys), append([]string{}, open...)}
	for _, agent := range settings.Agents {
		checked.Keys += len(agent.Keys)
	}
	if err := f.writeOutput(func(w io.Writer) error { return checked.write(w, f.format) }); err != nil || len(open) == 0 {
		return err
	}
	return exitCode(exitFindings)
}

func (c checkedInventory) write(w io.Writer, format string) error {
	if format == "json" {
		return display.JSON(w, c)
	}
	text := ""
	for _, line := range c.Open {
		text += display.Escape(line) + "\n"
	}
	_, err := fmt.Fprintf(w, "%s%s is valid, with %s and %s; %s left to resolve.\n", text, display.Escape(c.Inventory),
		display.Count(c.Agents, "agent"), display.Count(c.Keys, "key"), display.Count(len(c.Open), "point"))
	return err
}
