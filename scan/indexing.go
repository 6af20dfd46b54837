package scan

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/index"
)

// This file says what the index may keep from one sweep to the next.

const (
	// The kernel takes a file's times from a clock that moves every 10 ms or less. Old file systems keep whole seconds.
	clockTick, coarseTick = 50 * time.Millisecond, 2 * time.Second
	// checkpoint is how much work is lost if a sweep is killed.
	checkpoint = 2 * time.Minute
)

// openIndex gives a stored index only to a whole sweep, whose files are the same each time.
func (s *sweep) openIndex() *index.Index {
	if !s.whole() || s.Deep || s.StateDir == "" || thisBuild() == "" {
		return index.Temporary(s.FingerprintKey, s.started)
	}
	return index.Open(s.StateDir, s.FingerprintKey, hostfs.Absolute(s.Root), fmt.Sprintf("%s %q", thisBuild(), s.Rules), s.started)
}

// thisBuild changes with the program, and so with its rules and readers. It is empty if that cannot be told.
var thisBuild = sync.OnceValue(func() string {
	info, err := os.Stat("/proc/self/exe") // this very program, even after an upgrade
	build, ok := debug.ReadBuildInfo()
	if err != nil || !ok {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), build)
})

// saveIndex also drops the files that are gone, if the sweep has been everywhere.
func (s *sweep) saveIndex(finished bool) error {
	return s.index.Save(s.horizon(), finished && !s.LikelyPlacesOnly)
}

// horizon is before the processes were listed, so a mapping that was written to before it is among theirs.
func (s *sweep) horizon() time.Time { return s.started.Add(-clockTick) }

func (s *sweep) noteMappings() {
	if s.index.IsStored() && s.live.table != nil {
		s.mapped = s.live.table.Mappings(s.live.dir)
		s.mapped.Complete = s.mapped.Complete && s.ProcessTree == 0 && s.ctx.Err() == nil
	}
}

// isQuiet reports whether any later change to a file must move its ctime. It is asked before the file is read.
func (s *sweep) isQuiet(opened *hostfs.File) bool {
	changed := time.Unix(0, opened.Changed)
	if changed.Nanosecond() == 0 {
		changed = changed.Add(coarseTick)
	}
	if !s.index.IsStored() || !changed.Before(s.horizon()) || s.mapped.Has(opened.ID) {
		return false
	}
	stamping, asked := s.stamping.Load(opened.Device)
	if !asked {
		stamping = opened.Stamping()
		s.stamping.Store(opened.Device, stamping)
	}
	// Of the processes that the sweep does not see, only the kernel can tell.
	return stamping == hostfs.Stamped && (s.mapped.Complete || opened.HasNoWriter()) ||
		stamping == hostfs.Layered && s.mapped.Complete && opened.HasExtents()
}

// The ways of searching for a fingerprint, each of which makes a needle of its own.
const (
	asWord uint64 = iota
	inAnyBytes
	asSetting
)

func needle(fingerprint string, way uint64) uint64 {
	number, _ := strconv.ParseUint(fingerprint, 16, 64) // one that is malformed matches nothing
	return number ^ way
}

func needlesOf(known *rules.Known) (needles []uint64) {
	for fingerprint, anywhere := range known.Sought() {
		if needles = append(needles, needle(fingerprint, asWord)); anywhere {
			needles = append(needles, needle(fingerprint, inAnyBytes))
		}
	}
	return needles
}

// needlesOfDiscovery are the names and fingerprints that make a key of a setting, though no rule does.
func (s *sweep) needlesOfDiscovery() index.Needles {
	var needles []uint64
	for _, fingerprint := range s.Fingerprints {
		needles = append(needles, needle(fingerprint, asSetting))
	}
	for _, name := range s.Names {
		needles = append(needles, needle(secret.Fingerprint(s.FingerprintKey, secret.New("\x00name "+name)), asSetting))
	}
	return index.NewNeedles(needles)
}

func (s *sweep) indexUse() *IndexUse {
	if !s.index.IsStored() {
		return nil
	}
	use := &IndexUse{State: string(s.index.Origin), UnchangedFiles: s.tally.unchangedFiles, UnchangedBytes: s.tally.unchangedBytes, OldestRead: s.index.OldestRead()}
	if s.notSaved != nil {
		use.NotSaved = hostfs.Reason(s.notSaved)
	}
	return use
}
