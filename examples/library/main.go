// Library shows keysweep's Go API: it sweeps a folder, compares that with an
// inventory, and prints the report as Markdown.
//
//	library INVENTORY STATE-DIR FOLDER
package main

import (
	"context"
	"log"
	"os"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
	"github.com/keysweep/keysweep/scan"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: library INVENTORY STATE-DIR FOLDER")
	}
	inv, err := inventory.Load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	sweep, err := inv.Sweep(context.Background(), scan.Options{StateDir: os.Args[2], Paths: os.Args[3:]})
	if err != nil {
		log.Fatal(err)
	}
	report := sweep.Diff(inventory.DiffOptions{})
	if err := reports.Write(os.Stdout, report, "markdown", reports.TableOptions{}); err != nil {
		log.Fatal(err)
	}
}
