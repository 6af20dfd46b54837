package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/index"
)

// A sweep searches each file with the rules and for the known values, under any name or none; see pass.
// Last it reads installed code, for those values alone. One goroutine walks, and hands files
// to workers, which write only to the tally, the index and the backlogs.
type sweep struct {
	Options
	declared.Guide
	ctx      context.Context
	started  time.Time
	host     *view
	hostName string
	// rootNames are the Root as it is given and without links, both absolute.
	rootNames [2]string
	accounts  []hostfs.Account
	live      liveProcesses
	rules     *rules.Set
	stateDir  hostfs.ID
	ownFiles  []hostfs.ID
	// remoteMounts are the paths that a walk must not even stat.
	remoteMounts map[string]bool
	tally        *tally
	pass         *pass
	course       *course
	// followed lists the targets of discovery, in order, for a walk that repeats it.
	followed []target
	// waiting has the files that are left until the configs have been read. searched
	// has those that discovery is done with, by the search that found nothing in them.
	waiting  backlog
	searched [index.MaxSearches]backlog
	// lastKnown is the search for lastValues.
	lastKnown  *rules.Known
	lastValues []secret.Value

	index    *index.Index
	notSaved error
	mapped   procs.Mappings
	// stamping has the hostfs.Stamping of each device.
	stamping sync.Map

	// putOff are the folders that a walk has met and not entered: installed code, and servers' data.
	putOff []target
	views  map[string]*view
	// skipped has the folders of Skip, which a container may have under other paths.
	skipped []hostfs.ID
	// walking is the folder that the walk is in, in case it hangs there.
	walking atomic.Pointer[string]

	jobs chan func()
	busy sync.WaitGroup
}

// Sweep reads the machine. What it cannot read is a Gap and no error, and so is
// the end of ctx: Sweep then returns at once with what it has.
func Sweep(ctx context.Context, options Options) (*Result, error) {
	s, err := newSweep(ctx, options)
	if err != nil {
		return nil, err
	}
	first, err := s.firstTargets()
	if err != nil {
		_ = s.host.Close()
		return nil, err
	}
	s.index = s.openIndex()
	done := make(chan struct{})
	// A read on a dead network mount cannot be interrupted, only left behind.
	go func() {
		defer close(done)
		defer s.closeViews()
		defer s.startWorkers()()
		s.guarded(Gap{}, func() { s.run(first) })
	}()
	s.await(done)
	s.notSaved = s.saveIndex(ctx.Err() == nil)
	result := s.result()
	result.Started, result.Duration = s.started.UTC().Truncate(time.Second), time.Since(s.started)
	return result, nil
}

func newSweep(ctx context.Context, options Options) (*sweep, error) {
	if options.FingerprintKey == nil {
		store, err := ledger.Open(options.StateDir, nil)
		if err != nil {
			return nil, err
		}
		options.StateDir, options.FingerprintKey = store.Dir, store.Key
	}
	if len(options.FingerprintKey) != secret.KeySize {
		return nil, fmt.Errorf("the fingerprint key must have %d bytes", secret.KeySize)
	}
	s := &sweep{Options: options, Guide: *declared.GuideOf(&options), ctx: ctx, started: time.Now(), tally: newTally(), views: map[string]*view{}}
	var err error
	if s.rules, err = rules.New(options.Rules...); err != nil {
		return nil, err
	}
	if _, err = rules.NewKnown(options.FingerprintKey, nil, s.Traces...); err != nil {
		return nil, err
	}
	root, err := hostfs.New(cmp.Or(options.Root, "/"))
	if err != nil {
		return nil, fmt.Errorf("cannot use %q as the root: %w", options.Root, err)
	}
	s.host = &view{FS: root}
	s.rootNames[0], _ = filepath.Abs(s.Root) // it has just been opened
	s.rootNames[1], _ = filepath.EvalSymlinks(s.rootNames[0])
	s.stateDir, s.remoteMounts = hostfs.IDOf(options.StateDir), map[string]bool{}
	for _, name := range options.OwnFiles {
		s.ownFiles = append(s.ownFiles, hostfs.IDOf(name))
	}
	for _, mount := range hostfs.RemoteMounts() {
		if inside, ok := s.stripRoot(mount); ok || s.Root == "" {
			s.remoteMounts[inside] = true
		}
	}
	for _, name := range s.Skip {
		// Not through a link, which its owner could turn to any folder.
		if resolved, info, err := root.Stat(name); err == nil && resolved == name && !s.remoteMounts[name] {
			s.skipped = append(s.skipped, info.ID)
		}
	}
	if s.accounts, err = root.Accounts(); s.whole() {
		s.tally.failed(Gap{Path: "/etc/passwd"}, err)
	}
	if options.Root == "" {
		s.hostName, _ = os.Hostname() // a report without it is still worth having
	} else if name, err := root.ReadFile("/etc/hostname", 255); err == nil {
		s.hostName, _, _ = strings.Cut(strings.TrimSpace(string(name)), "\n")
	}
	if err := s.listProcesses(); err != nil {
		_ = root.Close()
		return nil, err
	}
	return s, nil
}

func (s *sweep) await(done <-chan struct{}) {
	progress, checkpoints := time.Tick(100*time.Millisecond), time.Tick(checkpoint)
	for finished := false; !finished && s.ctx.Err() == nil; {
		select {
		case <-done:
			finished = true
		case <-s.ctx.Done():
		case <-checkpoints:
			_ = s.saveIndex(false) // the last one is reported
		case <-progress:
			if s.Progress != nil {
				s.Progress(s.tally.progress())
			}
		}
	}
	if s.ctx.Err() != nil {
		s.awaitUnread(done)
	}
	if err := s.ctx.Err(); errors.Is(err, context.DeadlineExceeded) {
		s.tally.gap(Gap{Code: gapcode.Timeout, Reason: "the time limit ended the sweep"})
	} else if err != nil {
		s.tally.gap(Gap{Code: gapcode.Interrupted, Reason: "the sweep was interrupted"})
	}
}

// run reads the likely places first. The rest of the disk then also gains from what a pointer has said of a file.
func (s *sweep) run(first []target) {
	s.pass, s.course = s.newPass(), newCourse(false)
	s.readProcesses()
	s.noteMappings()
	s.pass.configsOnly = true
	s.watchKnownValues()
	s.visitAndFollow(first)
	s.readWhatWaits()
	var agents []hostfs.Account
	if s.whole() {
		s.watchKnownValues()
		s.visitAndFollow(s.restOfTheDisk())
		if s.ctx.Err() == nil {
			s.guarded(Gap{Path: "/", Of: GapOfAgents}, func() { agents = s.findAgents() })
		}
	}
	readers := s.readerAccounts(agents)
	installed := s.visitWhatWasPutOff(readers)
	s.openCaches()
	s.readMemory()
	if known := s.known(); !known.Empty() {
		s.searchForKnown(known, false)
		s.readProcesses()
		s.lookAgain()
		s.readCaches()
		s.searchForKnown(known, true)
		s.visitAll(installed)
	}
	s.noteReaders(readers)
	if s.Changes == nil {
		s.noteExpiries()
	}
}

// visitAndFollow reads the machine's own files before any container's, which may be the same files.
func (s *sweep) visitAndFollow(targets []target) {
	for more := true; more; more = len(targets) > 0 {
		s.followed = append(s.followed, targets...)
		s.visitAll(targets)
		targets = s.tally.takePending()
	}
}

func (s *sweep) whole() bool { return len(s.Paths) == 0 && s.Changes == nil }
