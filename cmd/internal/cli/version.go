package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/text/display"
)

// addVersion gives root the version command and --version.
func addVersion(root *cobra.Command, shared *sharedFlags) {
	build := readBuildInfo()
	root.Version = build.Version
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v as well
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the version and build details",
		Long: `Print the version, the commit that it was built from, the Go release and the
platform. It needs neither root nor a state folder.`,
		Example: `  keysweep version
  keysweep version --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := shared.checkFlags(cmd); err != nil {
				return err
			}
			// Only so that --output cannot replace a file in it; a user without one still gets an answer.
			_ = shared.settleStateDir()
			return shared.writeOutput(func(w io.Writer) error { return printVersion(w, shared.format, build) })
		},
	})
}

func printVersion(w io.Writer, format string, build buildInfo) error {
	switch format {
	case "json":
		return display.JSON(w, struct {
			Schema string `json:"schema"`
			buildInfo
		}{"keysweep.version/1", build})
	case "table":
		if build.Modified {
			build.Commit += " (modified)"
		}
		var table strings.Builder
		for _, row := range [][2]string{
			{"keysweep", build.Version}, {"commit", build.Commit}, {"committed", build.Committed}, {"go", build.Go}, {"platform", build.Platform},
		} {
			if row[1] != "" {
				fmt.Fprintf(&table, "%-10s %s\n", row[0], row[1])
			}
		}
		_, err := io.WriteString(w, table.String())
		return err
	}
	return fmt.Errorf("--format must be table or json, not %q", format)
}
