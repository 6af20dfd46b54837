package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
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
	flags.StringVarP(&f.inventory, "inventory", "i", "", "read the inventory from this `FILE` or folder (default $KEYSWEEP_INVENTORY, then "+defaultInventory+")")
	flags.StringVar(&f.agent, "agent", "", "limit the command to the agent called `NAME` in the inventory")
	flags.StringVar(&f.format, "format", "table", "output `FORMAT`: table or json; scan, verify, report and gateway audit also write markdown, csv, sarif and html")
	flags.StringVarP(&f.output, "output", "o", "", "write the output to `FILE`")
	flags.StringVar(&f.stateDir, "state-dir", "", "keep the fingerprint key, ledger and audit log in `DIR` (default /var/lib/keysweep for root, ~/.local/state/keysweep for other users)")
	flags.DurationVar(&f.timeout, "timeout", 15*time.Minute, "stop a sweep after this much time and report the rest as a gap; 0 means no limit")
	flags.StringVar(&f.root, "root", "", "sweep `DIR` as if it were /, such as a mounted image; processes are read from DIR/proc")
	flags.IntVar(&f.processTree, "process-tree", 0, "read only process `PID` and its descendants instead of all processes; files are still swept")
	flags.StringVar(&f.dopplerTokenFile, "doppler-token-file", "", "read your own Doppler token from `FILE`, where it is not reported as a key (default $DOPPLER_TOKEN)")
}

func (f *sharedFlags) check(cmd *cobra.Command) error {
	if err := f.checkFlags(cmd); err != nil {
		return err
	}
	return f.settleStateDir()
}

// checkFlags refuses the empty value that an unset shell variable leaves, which would widen a sweep unnoticed.
func (f *sharedFlags) checkFlags(cmd *cobra.Command) error {
	for _, name := range []string{"inventory", "agent", "output", "state-dir", "root", "doppler-token-file", "rules", "host-name", "metrics", "webhook-file", "key", "finalize", "head", "hosts", "max-age"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	formats := []string{"table", "json"}
	if slices.Contains([]string{"scan", "verify", "report", "audit"}, cmd.Name()) {
		formats = reports.Formats()
	}
	switch f.format = strings.ToLower(f.format); {
	case !slices.Contains(formats, f.format):
		return fmt.Errorf("--format must be %s or %s, not %q", strings.Join(formats[:len(formats)-1], ", "), formats[len(formats)-1], f.format)
	case cmd.Flag("process-tree").Changed && f.processTree <= 0:
		return errors.New("--process-tree needs a process id greater than 0")
	case f.timeout < 0:
		return errors.New("--timeout cannot be negative")
	}
	return nil
}

func (f *sharedFlags) settleStateDir() (err error) {
	if f.stateDir == "" {
		f.stateDir, err = state.DefaultDir()
	}
	return stateError(err)
}

func stateError(err error) error {
	if err == nil {
		return nil
	}
	return withHint(fmt.Errorf("state folder: %w", err), "use --state-dir to choose another folder; each state folder has its own fingerprint key, so fingerprints will differ")
}

func (f *sharedFlags) makeStateDir() error { return stateError(state.MakeDir(f.stateDir)) }

// openState returns the ledger, and the fingerprint key that goes with it.
func (f *sharedFlags) openState() (ledger.Store, error) {
	store, err := ledger.Open(f.stateDir, nil)
	return store, stateError(err)
}

func (f *sharedFlags) defaultWebhookFile() string { return filepath.Join(f.stateDir, "webhook") }

// refuseOverwrite keeps an output from replacing keysweep's own files or another of its inputs.
func (f *sharedFlags) refuseOverwrite(flag, name string, inputs ...string) error {
	id := hostfs.IDOf(name)
	own := []string{f.inventoryPath(), f.dopplerTokenFile, state.KeyPath(f.stateDir), ledger.Store{Dir: f.stateDir}.Path(), f.defaultWebhookFile(), audit.Path(f.stateDir)}
	for _, input := range append(inputs, own...) {
		if id != (hostfs.ID{}) && id == hostfs.IDOf(input) {
			return fmt.Errorf("%s would overwrite %q, which keysweep reads; choose another file", flag, input)
		}
	}
	return nil
}

// inventoryPath is empty if there is no inventory.
func (f *sharedFlags) inventoryPath() string {
	path := cmp.Or(f.inventory, os.Getenv("KEYSWEEP_INVENTORY"))
	if _, err := os.Lstat(defaultInventory); path == "" && !errors.Is(err, fs.ErrNotExist) {
		return defaultInventory
	}
	return path
}

func inventoryHint(err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "run this as the inventory's owner, or with sudo"
	}
	return `"keysweep help inventory" shows the format`
}

// loadInventory returns nil if there is none.
func (f *sharedFlags) loadInventory() (inv *inventory.Inventory, err error) {
	if path := f.inventoryPath(); path != "" {
		if inv, err = inventory.Load(path); err != nil {
			return nil, withHint(err, "nothing was swept; "+inventoryHint(err))
		}
	}
	switch names := settingsOf(inv).AgentNames(); {
	case f.agent == "" || slices.Contains(names, f.agent):
		return inv, nil
	case len(names) == 0:
		return nil, errors.New("--agent needs an inventory that declares agents")
	default:
		return nil, withHint(fmt.Errorf("the inventory has no agent %q", f.agent), "its agents are "+strings.Join(names, ", "))
	}
}

// settingsOf takes nil, which declares nothing.
func settingsOf(inv *inventory.Inventory) declared.Settings {
	return declared.SettingsOf(cmp.Or(inv, &inventory.Inventory{}))
}
