// Package agents recognises the AI agents that run on a machine or are
// installed on it. Start at Find; package runtimes has what is known of each.
//
// There is one agent for each account, unit or container, and runtime. What an
// agent starts within the same account and unit is part of it, whatever the
// runtime. An installation is part of the account's agents that use its runtime,
// and an agent by itself only if there are none.
//
// It runs nothing and uses no network. The signs are those of ordinary use: an
// agent that renames its program and moves its files is not recognised.
package agents

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A Machine is what Find looks at.
type Machine struct {
	FS       *hostfs.FS
	Accounts []hostfs.Account
	// Processes have been inspected. It may be nil.
	Processes *procs.Table
	// RemoteMounts are the paths that the search for stopped bots must not even stat.
	RemoteMounts map[string]bool
}

// An Agent is one runtime, as one account runs it or has it installed.
// Its text is masked and bounded, but not escaped for a terminal.
type Agent struct {
	Runtime string
	// UID is UnknownUID if a stopped unit names a user that is not among the accounts.
	UID             uint32
	User            string
	Unit, Container string
	// PIDs has the topmost process of each instance, and is empty if none runs.
	PIDs []int
	// Dir is the working folder of the first instance.
	Dir string
	// Paths are the files that show it, configs first.
	Paths []string
	// PromptsOff says what switches off the confirmation prompts of any instance.
	PromptsOff string
	Servers    []Server
}

// UnknownUID is the id that no account has.
const UnknownUID = ^uint32(0)

// A Server is an MCP server that an agent is set up to use, or has started.
type Server struct {
	Name string
	// URL is as Address gives it. A bridge such as mcp-remote has a Command too.
	URL string
	// Command is the program and its package, image or script, without other arguments.
	Command string
	// Path is the config file. It is empty for a config in a flag or a variable.
	Path string
	// PID is set if it was seen only as a running child.
	PID int
	// Field, Variables and Layered are as in scan.Server.
	Field, Variables string
	Layered          bool
}

// A Gap is something that may show an agent or its settings, and was not read.
type Gap struct{ Path, Code, Reason string }

// A search is the state of one call of Find.
type search struct {
	Machine
	ctx    context.Context
	agents []*record
	gaps   map[Gap]bool
	views  map[string]*hostfs.FS
	parsed map[parsedFile]config
	// spent is how much of limits.AccountConfig each account's files have used.
	spent map[uint32]int
}

// Find returns the machine's agents and what it could not read, both sorted.
func Find(ctx context.Context, m Machine) ([]Agent, []Gap) {
	m.Processes = cmp.Or(m.Processes, &procs.Table{})
	s := &search{
		Machine: m, ctx: ctx, gaps: map[Gap]bool{}, views: map[string]*hostfs.FS{},
		parsed: map[parsedFile]config{}, spent: map[uint32]int{},
	}
	defer s.closeViews()

	// The surest signs go first, since each later one may be of an agent that is known by then.
	s.findRunning()
	homes := s.homes()
	s.findUnits(homes)
	s.findInstalled(homes)
	s.findStoppedBots(homes)
	if ctx.Err() != nil {
		s.gap("/", gapcode.Of(ctx.Err()), "the search for agents was cut short")
	}

	var agents []Agent
	for _, r := range s.agents {
		agents = append(agents, r.finish(s))
	}
	slices.SortStableFunc(agents, func(a, b Agent) int {
		return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Runtime, b.Runtime), cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Container, b.Container))
	})
	return agents, slices.SortedFunc(maps.Keys(s.gaps), func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
}

func (s *search) gap(name, code, reason string) {
	s.gaps[Gap{display.MaskPath(name), code, reason}] = true
}
