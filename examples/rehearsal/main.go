// Rehearsal walks through keysweep's job on a made-up machine, in a temporary
// folder. It needs no root, and touches nothing real. See docs/rehearsal.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/keysweep/keysweep/examples/internal/stage"
)

type options struct {
	keysweep string
	stay     bool
	// pauseOn is where to wait for Enter between steps, or nil.
	pauseOn io.Reader
}

func main() {
	stage.RunProgram()
	var o options
	flag.StringVar(&o.keysweep, "keysweep", "", "use the program at `PATH`, and build none")
	flag.BoolVar(&o.stay, "stay", false, "stay up after the walk, for commands of your own")
	byHand := flag.Bool("by-hand", false, "skip the walk and stay up, so that you can migrate the agent yourself")
	noPause := flag.Bool("no-pause", false, "do not wait for Enter between steps")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if !*noPause && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		o.pauseOn = os.Stdin
	}
	// By default a closed pipe, as after "| head", would end us before we had cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	guided := steps
	if *byHand {
		guided, o.stay = nil, true
	}
	err := rehearse(ctx, o, guided, os.Stdout)
	stop()
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "\nrehearsal: interrupted")
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, "\nrehearsal: FAILED:", err)
		os.Exit(1)
	}
}

func rehearse(ctx context.Context, o options, steps []step, out io.Writer) (err error) {
	w := &walk{ctx: ctx, out: out}
	w.say("Setting the stage. The first time, building keysweep can take a minute.")
	if w.stage, err = stage.Start(ctx, o.keysweep); err != nil {
		return err
	}
	defer func() {
		// What Close finds, such as a request to the outside, matters more than why the walk ended.
		err = cmp.Or(w.stage.Close(), err)
		if err == nil {
			w.say("The scratch machine, its processes and its folder are gone.")
		}
	}()
	welcome(w)
	if err := w.through(steps, o.pauseOn); err != nil {
		return err
	}
	if !o.stay {
		w.say("That is the walk. With --stay, the stage stays up for commands of your own.")
		return nil
	}
	invite(w)
	<-ctx.Done()
	return nil
}
