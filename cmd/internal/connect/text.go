package connect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/text/display"
)

// Text has all but the commands and the config lines as comments, so that it can be pasted whole into a shell, TOML or YAML.
func (in *Instructions) Text() string {
	var text strings.Builder
	say := func(format string, args ...any) {
		text.WriteString("# " + display.Escape(fmt.Sprintf(format, args...)) + "\n")
	}
	for _, setup := range in.Setups {
		switch title := runtimes.Named(setup.Runtime).Title; {
		case setup.Command != nil:
			say("%s: run this with the account of %s.", title, in.Agent)
			text.WriteString(display.Command(setup.Command...) + "\n")
		case setup.Lines != "":
			say("%s: add this to %s, with the account of %s.", title, setup.File, in.Agent)
			if first, _, _ := strings.Cut(setup.Lines, "\n"); strings.HasSuffix(first, ":") {
				say("If the file has %q already, put only the lines below it there. A second one would replace the first, or be refused.", first)
			}
			text.WriteString(setup.Lines + "\n")
		case title == "":
			say("The runtime of %s was not recognised. Name it with --runtime, or give it an MCP server with:", in.Agent)
			in.inGeneralTerms(say)
		default:
			say("keysweep knows no way to give %s this gateway and identity. Give it an MCP server with:", title)
			in.inGeneralTerms(say)
		}
		text.WriteString("\n")
	}
	for _, note := range in.Notes {
		say("%s", note)
	}
	for _, v := range in.Variables {
		say("The agent's environment must have %s, which holds %s.", v.Name, v.Holds)
	}
	say("If the agent has a server called %q already, take that out first. Restart the agent afterwards.", runtimes.GatewayName)
	return text.String()
}

func (in *Instructions) inGeneralTerms(say func(string, ...any)) {
	if say("  transport  %s", in.Transport); in.URL != "" {
		say("  address    %s", in.URL)
	} else {
		say("  command    %s", display.Command(in.Command...))
	}
	for _, name := range slices.Sorted(maps.Keys(in.Headers)) {
		say("  header     %s: %s", name, in.Headers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		say("  variable   %s=%s", name, in.Env[name])
	}
}
