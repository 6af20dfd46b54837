// Keysweep audits the machines that AI agents run on for credentials.
package main

import (
	"os"

	"github.com/keysweep/keysweep/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
