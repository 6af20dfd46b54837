package agents

import (
	"io"
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A reader reads files on behalf of an account, in the machine's tree or a process's own.
type reader struct {
	search  *search
	fs      *hostfs.FS
	account hostfs.Account
	// viewer is the process whose tree it is, if that is not the machine's.
	viewer int
}

type parsedFile struct {
	hostfs.ID
	format formats.Format
	uid    uint32
}

func (s *search) readerFor(account hostfs.Account) reader {
	return reader{search: s, fs: s.FS, account: account}
}

// readerOf sees what p sees. If p's tree cannot be opened, it sees no files.
func (s *search) readerOf(p *procs.Process) reader {
	r := s.readerFor(hostfs.AccountWithID(s.Accounts, p.UID))
	if p.View == nil {
		return r
	}
	if s.views[p.View.ID] == nil {
		fs, err := hostfs.New(p.View.Root)
		if err != nil {
			r.fs = nil
			r.failed(procs.PathThrough(p.PID, "/"), err)
			return r
		}
		s.views[p.View.ID] = fs
	}
	r.fs, r.viewer = s.views[p.View.ID], p.PID
	return r
}

func (s *search) closeViews() {
	for _, fs := range s.views {
		_ = fs.Close() // nothing was written
	}
}

// shown returns the path by which the machine reaches a file. A unit with
// PrivateTmp has a tree of its own, in which most files are still the machine's.
func (r reader) shown(name string) string {
	if r.viewer == 0 {
		return name
	}
	_, inside, _ := r.fs.Stat(name)
	if _, outside, err := r.search.FS.Stat(name); err == nil && outside.ID == inside.ID {
		return name
	}
	return procs.PathThrough(r.viewer, name)
}

// failed notes a gap for an error, unless that says that nothing is there.
func (r reader) failed(name string, err error) bool {
	if err != nil && !hostfs.Absent(err) {
		r.search.gap(r.shown(name), gapcode.Of(err), hostfs.Reason(err))
	}
	return err != nil
}

func (r reader) exists(name string) bool {
	_, _, err := r.fs.Stat(name)
	return !r.failed(name, err)
}

// find looks for a regular file, and says whether the account may read it.
func (r reader) find(name string) (resolved string, info hostfs.Info, allowed bool) {
	if r.fs == nil || !path.IsAbs(name) || r.search.ctx.Err() != nil {
		return "", info, false
	}
	resolved, info, err := r.fs.Stat(name)
	if r.failed(name, err) || !info.IsRegular() {
		return "", info, false
	}
	return resolved, info, r.fs.CanRead(resolved, r.account.UID, r.account.Groups)
}

// read parses a file. It reports false if there is none, or only a gap.
func (r reader) read(name string, format formats.Format) (config, bool) {
	resolved, info, allowed := r.find(name)
	if resolved == "" {
		return nil, false
	}
	key := parsedFile{info.ID, format, r.account.UID}
	code, refusal := gapcode.Limit, ""
	switch parsed, known := r.search.parsed[key]; {
	case !allowed:
		code, refusal = gapcode.Unreadable, "not read, as the agent's account may not read it"
	case known:
		return parsed, true
	case info.Size > limits.AccountConfig:
		refusal = "too large to read as an agent's config"
	case r.search.spent[key.uid] > limits.AccountConfig:
		refusal = overspent
	}
	if refusal != "" {
		r.search.gap(r.shown(name), code, refusal)
		return nil, false
	}
	file, err := r.fs.Open(resolved)
	if r.failed(name, err) {
		return nil, false
	}
	defer file.Close()
	if file.Path != resolved { // a link has been put in since the check
		r.search.gap(r.shown(name), gapcode.Unreadable, "it changed while it was read")
		return nil, false
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, limits.AccountConfig))
	if r.failed(name, err) {
		return nil, false
	}
	r.search.parsed[key] = r.parse(r.shown(name), format, data)
	return r.search.parsed[key], true
}

// list returns the names in a folder, sorted. If they are too many, that is a gap.
func (r reader) list(name string) []string {
	dir, err := r.fs.Open(name)
	if r.failed(name, err) {
		return nil
	}
	defer dir.Close()
	var names []string
	r.failed(dir.Path, dir.List(func(entry string) bool {
		names = append(names, entry)
		return len(names) <= limits.Listed
	}))
	if len(names) > limits.Listed {
		r.search.gap(name, gapcode.Limit, "too many entries to search for agents")
	}
	slices.Sort(names)
	return names
}
