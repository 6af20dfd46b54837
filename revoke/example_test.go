package revoke_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"filippo.io/age"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
	"github.com/keysweep/keysweep/scan"
)

// madeUpMachine has one key to delete, in a folder that stands for "/".
func madeUpMachine() (machine *revoke.Machine, remove func()) {
	folder := must(os.MkdirTemp("", "example"))
	err := os.CopyFS(folder, fstest.MapFS{"root/srv/bot/.env": {Data: []byte("PORT=8080\nOLD_TOKEN=" + rand.Text() + "\n")}})
	if err == nil {
		err = os.WriteFile(folder+"/inventory.yaml", []byte("version: 1\nkeys: [{name: OLD_TOKEN, action: delete, in: /srv/bot/.env}]\n"), 0o600)
	}
	if err != nil {
		log.Panic(err)
	}
	return &revoke.Machine{
		Inventory: must(inventory.Load(folder + "/inventory.yaml")),
		Sweep:     scan.Options{Root: folder + "/root", StateDir: folder + "/state"},
	}, func() { _ = os.RemoveAll(folder) }
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func ExampleMachine_Plan() {
	machine, remove := madeUpMachine()
	defer remove()

	plan := must(machine.Plan(context.Background(), revoke.Request{}))
	for _, step := range plan.Steps {
		fmt.Println(step.Action, step.Path, step.Fields)
	}
	// Output: edit /srv/bot/.env [OLD_TOKEN]
}

func ExampleMachine_Apply() {
	machine, remove := madeUpMachine()
	defer remove()
	plan := must(machine.Plan(context.Background(), revoke.Request{}))

	outcome := must(machine.Apply(context.Background(), plan, revoke.ApplyOptions{NoUndo: true}))
	fmt.Println(outcome.Status)
	fmt.Printf("%s", must(os.ReadFile(machine.Sweep.Root+"/srv/bot/.env")))
	// Output:
	// done
	// PORT=8080
}

func ExampleMachine_Undo() {
	machine, remove := madeUpMachine()
	defer remove()
	operator := must(age.GenerateX25519Identity())
	plan := must(machine.Plan(context.Background(), revoke.Request{}))
	applied := must(machine.Apply(context.Background(), plan, revoke.ApplyOptions{UndoTo: []string{operator.Recipient().String()}}))

	agree := func([]string) bool { return true }
	outcome := must(machine.Undo(context.Background(), applied.Run, []age.Identity{operator}, agree))
	fmt.Println(outcome.Status)
	// Output: undone
}
