package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/keysweep/keysweep/cmd/internal/monitor/schedule"
	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state"
)

type scheduleFlags struct {
	monitor
	scheduler string
	every     time.Duration
	install   bool
}

func newScheduleCommand(shared *sharedFlags) *cobra.Command {
	f := &scheduleFlags{monitor: monitor{sweeper: sweeper{sharedFlags: shared}}}
	cmd := &cobra.Command{
		Use:   "schedule",
		Short: "Print or install a timer that runs verify regularly",
		Long: `Print a systemd timer, a crontab or a launchd job that runs "keysweep verify" as
root, with the flags that you give here. With --install, write the files and start
the job. To change the job, run the command again with the new flags.`,
		Example: `  keysweep schedule --scheduler cron --every 10m
  sudo keysweep schedule --install --metrics /var/lib/prometheus/node-exporter/keysweep.prom
  sudo keysweep schedule --install --deep --every 24h --timeout 4h`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.registerForTables(cmd)
	f.registerAlerts(cmd)
	cmd.Flags().StringVar(&f.scheduler, "scheduler", "", "scheduler to use: systemd, cron or launchd (default: the one that this machine runs)")
	cmd.Flags().DurationVar(&f.every, "every", 15*time.Minute, "how often to run verify")
	cmd.Flags().BoolVar(&f.install, "install", false, "write the files and start the job, instead of printing them")
	return cmd
}

func (f *scheduleFlags) run(cmd *cobra.Command, _ []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	if f.processTree != 0 {
		return errors.New("--process-tree cannot be scheduled, because process ids change; leave it out")
	}
	command, err := f.verifyCommand(cmd)
	if err != nil {
		return err
	}
	job := schedule.Job{Name: "keysweep-verify" + f.suffix(), Command: command, Every: f.every}
	if f.timeout > 0 {
		job.Limit = f.timeout + 5*time.Minute // for the alerts
		if f.probe {
			job.Limit += f.timeout
		}
	}
	plan, err := schedule.For(strings.ToLower(cmp.Or(f.scheduler, localScheduler())), job)
	if err != nil {
		return err
	}
	if f.install {
		return f.installPlan(cmd, plan, command[0])
	}
	out, err := f.openOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	return out.write(func(w io.Writer) (err error) {
		for i, file := range plan.Files {
			if len(plan.Files) > 1 {
				file.Content = strings.Repeat("\n", min(i, 1)) + "# " + file.Path + "\n" + file.Content
			}
			_, writeErr := io.WriteString(w, file.Content)
			err = errors.Join(err, writeErr)
		}
		return err
	})
}

func localScheduler() string {
	if runtime.GOOS == "darwin" {
		return "launchd"
	}
	if _, err := os.Stat("/run/systemd/system"); err == nil {
		return "systemd"
	}
	return "cron"
}

// verifyCommand passes the flags on, with absolute paths: a job has neither our folder nor our environment.
func (f *scheduleFlags) verifyCommand(cmd *cobra.Command) ([]string, error) {
	program, err := os.Executable()
	command := []string{program, "verify"}
	if fromEnvironment := os.Getenv("KEYSWEEP_INVENTORY"); f.inventory == "" && fromEnvironment != "" {
		err = errors.Join(err, cmd.Flags().Set("inventory", fromEnvironment))
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case slices.Contains([]string{"inventory", "state-dir", "root", "rules", "metrics", "webhook-file", "doppler-token-file"}, flag.Name):
			absolute, absErr := filepath.Abs(value)
			command, err = append(command, "--"+flag.Name, absolute), errors.Join(err, absErr)
		case slices.Contains([]string{"agent", "host-name", "timeout", "remind"}, flag.Name):
			command = append(command, "--"+flag.Name, value)
		case slices.Contains([]string{"deep", "all", "probe", "online"}, flag.Name) && value == "true":
			command = append(command, "--"+flag.Name)
		case flag.Name == "memory" && value == "false":
			command = append(command, "--memory=false")
		}
	})
	return command, err
}

// installRoot is a variable, so that tests do not install into the machine that they run on.
var installRoot = "/"

func (f *scheduleFlags) installPlan(cmd *cobra.Command, plan schedule.Plan, program string) error {
	if err := hostfs.CheckTrusted(program); err != nil {
		return withHint(err, "the job will run this binary as root, so other users must not be able to replace it; install it in /usr/local/bin first")
	}
	if os.Getenv("KEYSWEEP_WEBHOOK") != "" && f.webhookFile == "" {
		return withHint(errors.New("the scheduled job will not inherit $KEYSWEEP_WEBHOOK"), `put the URL in a file named "webhook" in the state folder, and unset the variable`)
	}
	for _, name := range []string{f.dopplerTokenFile, f.webhookFile, f.inventory} {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() || strings.HasPrefix(name, "/dev/") {
			return fmt.Errorf("the scheduled job must read %q every time it runs; give a regular file", name)
		}
	}
	if err := errors.Join(f.openChannels()); err != nil {
		return err
	}
	if err := f.prepare(cmd); err != nil {
		return err
	}
	if err := f.checkInputs(); err != nil {
		return err
	}
	if f.inventoryPath() == "" {
		return withHint(errors.New("there is no inventory, so every key would raise an alert"), "give one with -i, or put it at "+defaultInventory)
	}
	f.warnOfVariables()
	for _, file := range plan.Files {
		name, verb := filepath.Join(installRoot, file.Path), "Wrote"
		if old, err := os.ReadFile(name); err == nil && string(old) == file.Content {
			verb = "Unchanged:" // and still replaced, which puts its owner and mode right
		}
		if err := state.Replace(name, []byte(file.Content), 0o644); err != nil {
			return withHint(err, "--install needs root, and the scheduler must be present on this machine; use --scheduler to choose another")
		}
		fmt.Println(verb, file.Path)
	}
	return activate(cmd.Context(), plan.Activate)
}

func activate(ctx context.Context, steps []schedule.Step) error {
	for _, step := range steps {
		output, err := step.Run(ctx)
		if err != nil && step.Optional {
			continue
		}
		fmt.Fprint(os.Stderr, string(output))
		command := strings.Join(step.Command, " ")
		if err != nil {
			return withHint(fmt.Errorf("%s: %w", command, err), "the files are written, but the job is not running")
		}
		fmt.Println("Ran", command)
	}
	return nil
}

// warnOfVariables does not refuse, since a drop-in or a crontab line can supply them.
func (f *scheduleFlags) warnOfVariables() {
	inv, _ := f.loadInventory() // checkInputs has read it
	agents, _ := f.agentsToProbe(inv, nil)
	if _, names := gateway.References(agents); f.probe && len(names) > 0 {
		warn(withHint(fmt.Errorf("the probes take $%s from keysweep's environment, which the job does not inherit", strings.Join(names, ", $")),
			`declare each variable as a kept key, or use "headers_command"; otherwise the scheduled probes will fail`))
	}
}
