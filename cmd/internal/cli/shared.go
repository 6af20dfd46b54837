package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/inventory"
)

// A variable, so that tests do not read the inventory of the machine that they run on.
var defaultInventory = "/etc/keysweep/inventory.yaml"

// sharedFlags are accepted by every command, before or after its name.
type sharedFlags struct {
	inventory, agent, format, output string
	stateDir, root, dopplerTokenFile string
	processTree                      int
	timeout                          time.Duration
}

func (f *sharedFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&f.inventory, "inventory", "i", "", "inventory `FILE` or folder (else $KEYSWEEP_INVENTORY, else "+defaultInventory+")")
	flags.StringVar(&f.agent, "agent", "", "show only the keys of the agent `NAME`")
	flags.StringVar(&f.format, "format", "table", "output `FORMAT`: table or json")
	flags.StringVarP(&f.output, "output", "o", "", "write the output to `FILE`")
	flags.StringVar(&f.stateDir, "state-dir", "", "`DIR` of the fingerprint key (else /var/lib/keysweep for root, ~/.local/state/keysweep for others)")
	flags.DurationVar(&f.timeout, "timeout", 15*time.Minute, "end a sweep after this long, with a gap; 0 for no limit")
	flags.StringVar(&f.root, "root", "", "sweep `DIR` in place of /, with the processes of DIR/proc")
	flags.IntVar(&f.processTree, "process-tree", 0, "read only the process `PID` and its descendants, of all processes")
	flags.StringVar(&f.dopplerTokenFile, "doppler-token-file", "", "`FILE` with your own Doppler token, which is not reported (else $DOPPLER_TOKEN)")
}

// check refuses the empty value that an unset shell variable leaves, which would widen a sweep unnoticed.
func (f *sharedFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"inventory", "agent", "output", "state-dir", "root", "doppler-token-file"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	switch f.format = strings.ToLower(f.format); {
	case f.format != "table" && f.format != "json":
		return fmt.Errorf("--format must be table or json, not %q", f.format)
	case cmd.Flag("process-tree").Changed && f.processTree <= 0:
		return errors.New("--process-tree needs the id of a process")
	case f.timeout < 0:
		return errors.New("--timeout cannot be negative")
	}
	return nil
}

// fingerprintKey also settles the state folder.
func (f *sharedFlags) fingerprintKey() (key []byte, err error) {
	if f.stateDir == "" {
		f.stateDir, err = state.DefaultDir()
	}
	if err == nil {
		key, err = state.FingerprintKey(f.stateDir)
	}
	if err != nil {
		return nil, withHint(fmt.Errorf("state folder: %w", err), "--state-dir names another folder; fingerprints differ from one to the next")
	}
	return key, nil
}

// loadInventory returns nil if there is none.
func (f *sharedFlags) loadInventory() (inv *inventory.Inventory, err error) {
	path := cmp.Or(f.inventory, os.Getenv("KEYSWEEP_INVENTORY"))
	if _, err := os.Lstat(defaultInventory); path == "" && !errors.Is(err, fs.ErrNotExist) {
		path = defaultInventory
	}
	if f.inventory = path; path != "" {
		if inv, err = inventory.Load(path); err != nil {
			return nil, withHint(err, `nothing was swept; "keysweep help inventory" shows the format`)
		}
	}
	switch names := inv.AgentNames(); {
	case f.agent == "" || slices.Contains(names, f.agent):
		return inv, nil
	case len(names) == 0:
		return nil, errors.New("--agent needs an inventory that declares agents")
	default:
		return nil, withHint(fmt.Errorf("the inventory has no agent %q", f.agent), "its agents are "+strings.Join(names, ", "))
	}
}
