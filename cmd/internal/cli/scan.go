package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
)

func newScanCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Sweep this machine and list the keys on it",
		Long: `Sweep every local disk and every process, memory included, and list each key with every
place where it was found. With an inventory, each key is also compared with what is
declared. Give paths to sweep only those files and folders.

Run it as root, or many places cannot be read. It changes nothing outside its state
folder, and makes no network calls unless you give --online.`,
		Example: `  sudo keysweep scan
  sudo keysweep scan -i inventory.yaml --format json -o report.json
  keysweep scan ./my-agent
  sudo keysweep scan --root /mnt/image`,
		RunE: s.scan,
	}
	s.registerForTables(cmd)
	cmd.Flags().BoolVar(&s.online, "online", false, "ask each key's issuer whether the key still works, and ask Kubernetes and Doppler what the kept keys are allowed to do")
	return cmd
}

func (s *sweeper) scan(cmd *cobra.Command, paths []string) error {
	if s.options.Paths = paths; slices.Contains(paths, "") {
		return errors.New("one of the path arguments is empty")
	}
	if len(paths) > 0 && cmd.Flag("memory").Changed && !s.options.SkipMemory && s.processTree == 0 {
		return withHint(errors.New("--memory would have no effect, because processes are not swept when you give paths"), "leave out the paths, or add --process-tree")
	}
	if err := s.prepare(cmd); err != nil {
		return err
	}
	out, err := s.openOutput(s.rules)
	if err != nil {
		return err
	}
	defer out.discard()
	ctx, stop := untilSignalled(cmd.Context())
	report, err := s.sweep(ctx)
	if stop(); report == nil {
		return err
	}
	return exitFor(report.Verdict, errors.Join(s.print(cmd, out, report), err))
}
