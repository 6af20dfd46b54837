// Package access finds what an agent can do without holding a key: sudo, sockets,
// programs that hand out credentials, and programs that it should not have. It
// reads files and processes; it runs nothing and connects to nothing. Start at Find.
package access

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A Subject is an agent.
type Subject struct {
	// Account has no Name if the machine does not know its id.
	Account hostfs.Account
	// Processes are the agent's, already inspected. There may be none.
	Processes []*procs.Process
	// ProcDir is where those were read, on this machine.
	ProcDir string
	// Unit is its systemd unit, if it has one.
	Unit string
	// Forbidden holds programs' names, or absolute paths.
	Forbidden []string
}

// An Access is one thing that an agent can do without a key.
type Access struct {
	Kind string
	// Path stays the same from sweep to sweep: a random part is given as "*".
	// It is a file, a socket or a program, as the agent sees it; "/" for Root;
	// or an address, variable or flag where no file is involved.
	Path string
	Line int
	// PID is set if only that process's environment, working folder or View shows it.
	PID int
	// Detail says what it gives, and why it holds.
	Detail string
	// Programs lists, with spaces, what a Sudo rule runs. "ALL" is any.
	Programs string
}

// A Gap is a place that could hide an Access.
type Gap struct {
	Path, Code, Reason string
	// PID is set for a path in that process's View.
	PID int
}

// Find returns the subject's ways and the gaps in the search, sorted and without
// duplicates. hostName is what sudoers calls the machine, or "" if that is not known.
func Find(ctx context.Context, fs *hostfs.FS, accounts []hostfs.Account, hostName string, s Subject) ([]Access, []Gap) {
	f := newFinder(ctx)
	s.Processes = slices.SortedFunc(slices.Values(s.Processes), func(a, b *procs.Process) int { return a.PID - b.PID })
	f.pathKnown = slices.ContainsFunc(s.Processes, func(p *procs.Process) bool { return p.Getenv("PATH") != "" })
	root := f.findRoot(s)
	scopes, release := f.scopesOf(fs, accounts, hostName, s)
	defer release()
	for _, sc := range scopes {
		if f.stopped() {
			break
		}
		if !root && sc.first("sudo") {
			sc.findSudo()
		}
		// Root in a container still gains the machine through an engine's socket.
		sc.findEngines(!root || sc.contained)
		sc.findSSHAgents()
		sc.findKubeExec()
		sc.findGitHelpers()
		sc.findHelpers()
		sc.findKeyringLogins()
		sc.findKeyrings()
		sc.findForbidden(s.Forbidden)
	}
	return slices.SortedFunc(maps.Values(f.ways), compareWays), slices.SortedFunc(maps.Values(f.gaps), compareGaps)
}

func compareWays(a, b Access) int {
	return cmp.Or(slices.Index(declared.AccessKinds, a.Kind)-slices.Index(declared.AccessKinds, b.Kind), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Detail, b.Detail))
}

func compareGaps(a, b Gap) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
}

// A finder collects the results. The first to report a thing describes it.
type finder struct {
	ctx     context.Context
	ways    map[Access]Access
	rows    map[string]int
	gaps    map[Gap]Gap
	lookups int
	// pathKnown says that a process shows what the agent's PATH is.
	pathKnown bool
}

func newFinder(ctx context.Context) *finder {
	return &finder{ctx: ctx, ways: map[Access]Access{}, rows: map[string]int{}, gaps: map[Gap]Gap{}}
}

func (f *finder) findRoot(s Subject) bool {
	if s.Account.UID == 0 {
		f.addAccess(Access{Kind: declared.AccessRoot, Path: "/", Detail: "can read and change everything, as its account has user id 0"})
	}
	for _, p := range s.Processes {
		if p.UID == 0 {
			f.addAccess(Access{Kind: declared.AccessRoot, Path: "/", PID: p.PID, Detail: "can read and change all that it sees, as one of its processes runs as root"})
		}
	}
	return f.rows[declared.AccessRoot] > 0
}

func (f *finder) addAccess(way Access) {
	way.Path, way.Detail, way.Programs = masked(way.Path), masked(way.Detail), masked(way.Programs)
	key := Access{Kind: way.Kind, Path: way.Path, Line: way.Line}
	if way.Line > 0 { // one line can grant several things
		key.Detail = way.Detail
	}
	if _, known := f.ways[key]; known {
		return
	}
	if f.rows[way.Kind]++; f.rows[way.Kind] > limits.AccessRows {
		f.addGap(Gap{Path: way.Path, Code: gapcode.Limit, Reason: "too many " + way.Kind + " rows to list", PID: way.PID})
		return
	}
	f.ways[key] = way
}

func (f *finder) addGap(gap Gap) {
	if len(f.gaps) >= limits.AccessRows {
		gap = Gap{Path: "/", Code: gapcode.Limit, Reason: "too many gaps to list"}
	}
	gap.Path = masked(gap.Path)
	key := Gap{Path: gap.Path, Code: gap.Code, Reason: gap.Reason}
	if _, known := f.gaps[key]; !known {
		f.gaps[key] = gap
	}
}

// stopped reports whether time or the allowance of look-ups has run out, which is a gap.
func (f *finder) stopped() bool {
	switch {
	case f.ctx.Err() != nil:
		f.addGap(Gap{Path: "/", Code: gapcode.Of(f.ctx.Err()), Reason: "the search for access was cut short: " + f.ctx.Err().Error()})
	case f.lookups > limits.AccessLookups:
		f.addGap(Gap{Path: "/", Code: gapcode.Limit, Reason: "the search for access was cut short: too many files"})
	default:
		return false
	}
	return true
}

// masked leaves out what could be a key, since the agent chooses its names.
func masked(text string) string {
	return strings.ReplaceAll(display.WithoutRandomRuns(text), secret.Redacted, "*")
}
