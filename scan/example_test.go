package scan_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/keysweep/keysweep/scan"
)

func ExampleSweep() {
	folder, err := os.MkdirTemp("", "example")
	if err == nil {
		err = os.WriteFile(folder+"/.env", []byte("PORT=8080\nDB_PASSWORD="+rand.Text()+"\n"), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	// Without Paths or Root, this would sweep the whole machine.
	result, err := scan.Sweep(context.Background(), scan.Options{Paths: []string{folder}, StateDir: folder + "/state"})
	if err != nil {
		log.Panic(err)
	}
	for _, key := range result.Keys {
		for _, sighting := range key.Sightings {
			fmt.Printf("%s in %s, line %d\n", sighting.Name, filepath.Base(sighting.Path), sighting.Line)
		}
	}
	fmt.Println(len(result.Gaps), "gaps")
	// Output:
	// DB_PASSWORD in .env, line 2
	// 0 gaps
}
