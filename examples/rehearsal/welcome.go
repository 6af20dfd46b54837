package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/keysweep/keysweep/examples/internal/stage"
)

func welcome(w *walk) {
	w.say(`A team is moving its AI agent behind a gateway, which holds the service keys and
checks every request. That helps only once no such key is left on the agent's
machine: a tricked agent can use any key that it can read.`)
	w.say(`Here that machine is a folder, with a live agent process. Round it are a
stand-in for Doppler, a service for metrics, tickets and deploys, and a gateway.
Every key is made up, and every server is on this computer.`)
	w.say("The commands run in %s. There, bin/keysweep is\nkeysweep with these flags, which keep it from reading anything of yours:", w.stage.Dir)
	w.quote(strings.ReplaceAll(strings.Join(w.stage.Confinement(), " "), w.stage.Dir+"/", ""))
}

func invite(w *walk) {
	w.say("The stage stays up until you press Ctrl-C, or run \"kill %d\". docs/rehearsal.md has\nthe steps of a migration. In another terminal, start with:", os.Getpid())
	w.quote(fmt.Sprintf("cd %q\nbin/keysweep scan\nbin/keysweep gateway check -i %s", w.stage.Dir, stage.Inventory))
	var programs strings.Builder
	for _, p := range stage.Programs() {
		if p.Purpose != "" {
			fmt.Fprintf(&programs, "%-37s%s\n", "bin/"+p.Name+" "+p.Arguments, p.Purpose)
		}
	}
	w.say("You can edit %s, %s and the machine under %s/, and run:", stage.Inventory, stage.Policy, stage.Root)
	w.quote(programs.String())
}
