package inventory_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// folderWith makes a folder with an inventory, and with a made-up machine under "root".
func folderWith(inventory, dotenv string) (folder string, remove func()) {
	folder, err := os.MkdirTemp("", "example")
	if err == nil {
		err = os.CopyFS(folder, fstest.MapFS{"root/srv/bot/.env": {Data: []byte(dotenv)}})
	}
	if err == nil {
		err = os.WriteFile(folder+"/inventory.yaml", []byte(inventory), 0o600)
	}
	if err != nil {
		log.Panic(err)
	}
	return folder, func() { _ = os.RemoveAll(folder) }
}

func ExampleLoad() {
	folder, remove := folderWith("version: 1\nkeys: [{name: OLD_TOKEN, action: delete}]\n", "")
	defer remove()

	_, err := inventory.Load(folder + "/inventory.yaml")
	fmt.Println("valid:", err == nil)
	// Output: valid: true
}

func ExampleInventory_Sweep() {
	folder, remove := folderWith("version: 1\nkeys: [{name: UPSTREAM, action: delete}]\n", "UPSTREAM="+rand.Text()+"\n")
	defer remove()
	inv, err := inventory.Load(folder + "/inventory.yaml")
	if err != nil {
		log.Panic(err)
	}

	// Nothing but the inventory says that UPSTREAM holds a key.
	sweep, err := inv.Sweep(context.Background(), scan.Options{Root: folder + "/root", StateDir: folder + "/state"})
	if err != nil {
		log.Panic(err)
	}
	for _, key := range sweep.Result.Keys {
		fmt.Println(key.Sightings[0].Name, "in", key.Sightings[0].Path)
	}
	fmt.Println("recorded in the ledger:", sweep.Record() == nil)
	// Output:
	// UPSTREAM in /srv/bot/.env
	// recorded in the ledger: true
}

func ExampleSweep_Diff() {
	folder, remove := folderWith(`
version: 1
keys:
  - {name: OLD_TOKEN, action: delete}
  - {name: OLDER_TOKEN, action: delete}
`, "OLD_TOKEN="+rand.Text()+"\nDB_PASSWORD="+rand.Text()+"\n")
	defer remove()
	inv, err := inventory.Load(folder + "/inventory.yaml")
	if err != nil {
		log.Panic(err)
	}
	sweep, err := inv.Sweep(context.Background(), scan.Options{Root: folder + "/root", StateDir: folder + "/state"})
	if err != nil {
		log.Panic(err)
	}

	report := sweep.Diff(inventory.DiffOptions{})
	for _, row := range report.Keys {
		fmt.Println(row.Status, row.Name)
	}
	fmt.Println("verdict:", report.Verdict)
	// Output:
	// unexpected DB_PASSWORD
	// pending OLD_TOKEN
	// gone OLDER_TOKEN
	// verdict: findings
}
