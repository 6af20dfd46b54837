package procs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// The bits of a pagemap entry.
const (
	pagePresent = 1 << 63
	pageSwapped = 1 << 62
	pageOfFile  = 1 << 61
)

var pageSize = uint64(os.Getpagesize())

// Memory reads the pages that a process has in use, without stopping it. A page
// that it never touched is not read, since that would make the process grow.
// Where pages do not adjoin, a zero byte comes between them.
type Memory struct {
	// Shared lists mappings of memory or of deleted files whose other pages can be read as files, by root.
	Shared []OpenFile
	// Secret says that it has memory from memfd_secret, which nobody else can read.
	Secret bool

	// pid is zero if the process is in another namespace, where only the mem file reaches it.
	pid          int
	mem, pagemap *os.File
	regions      []region
	// entries holds the pagemap from the start of regions[0], which moves as it is read.
	entries []byte
	buffer  [32 << 10]byte
	// at and end are the run of pages that is being read.
	at, end uint64
	// last is where the previous read ended.
	last uint64
}

// OpenMemory starts to read a process that Inspect has seen.
func OpenMemory(procDir string, p *Process) (m *Memory, err error) {
	if !Live(procDir) {
		return nil, errors.New("a copy of a proc folder has none")
	}
	dir := filepath.Join(procDir, strconv.Itoa(p.task))
	m = &Memory{}
	if m.mem, err = os.Open(filepath.Join(dir, "mem")); err != nil {
		return nil, err
	}
	if m.pagemap, err = os.Open(filepath.Join(dir, "pagemap")); err == nil {
		err = m.readRegions(dir)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	if samePIDs(procDir) {
		m.pid = p.task
	}
	return m, nil
}

// samePIDs reports whether procDir numbers processes as this process's own namespace does.
// The status has an id for each namespace from procDir's down to ours, and needs no rights over process 1.
func samePIDs(procDir string) bool {
	return strings.Contains(readText(procDir, "self/status"), fmt.Sprintf("\nNSpid:\t%d\n", os.Getpid()))
}

// Close releases the process.
func (m *Memory) Close() {
	_, _ = m.mem.Close(), m.pagemap.Close()
}

// Read implements io.Reader. The exit of the process is the end of its memory.
func (m *Memory) Read(p []byte) (int, error) {
	for len(p) > 0 {
		if m.at == m.end {
			if err := m.nextRun(); err != nil {
				return 0, err
			}
		}
		if m.at != m.last {
			p[0], m.last = 0, m.at
			return 1, nil
		}
		n, err := m.copyAt(p[:min(uint64(len(p)), m.end-m.at)], m.at)
		if n > 0 {
			m.at += uint64(n)
			m.last = m.at
			return n, nil
		}
		if !errors.Is(err, unix.EIO) {
			return 0, err
		}
		// The page has been unmapped since, or is a device's.
		m.at += pageSize - m.at%pageSize
	}
	return 0, nil
}

// copyAt tries the faster call first. The mem file also reads pages that the process has protected.
func (m *Memory) copyAt(p []byte, address uint64) (int, error) {
	if m.pid != 0 {
		local := unix.Iovec{Base: &p[0]}
		local.SetLen(len(p))
		if n, _ := unix.ProcessVMReadv(m.pid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(p)}}, 0); n > 0 {
			return n, nil
		}
	}
	return m.mem.ReadAt(p, int64(address))
}

// nextRun finds the next pages in use.
func (m *Memory) nextRun() error {
	for ; len(m.regions) > 0; m.regions = m.regions[1:] {
		r := &m.regions[0]
		for r.start < r.end {
			if len(m.entries) == 0 {
				n, err := m.pagemap.ReadAt(m.buffer[:min(uint64(len(m.buffer)), (r.end-r.start)/pageSize*8)], int64(r.start/pageSize*8))
				if n < 8 {
					return cmp.Or(err, io.EOF)
				}
				m.entries = m.buffer[:n&^7]
			}
			m.skipWhile(r, false)
			m.at = r.start
			if m.skipWhile(r, true); m.at < r.start {
				m.end = r.start
				return nil
			}
		}
	}
	m.at = m.end
	return io.EOF
}

// skipWhile moves the start of r past the pages that are, or are not, to be read.
func (m *Memory) skipWhile(r *region, wanted bool) {
	for ; len(m.entries) > 0; m.entries, r.start = m.entries[8:], r.start+pageSize {
		entry := binary.NativeEndian.Uint64(m.entries)
		// A private page that is still its file's is a program's or a library's own text.
		if (entry&(pagePresent|pageSwapped) != 0 && (r.shared || entry&pageOfFile == 0)) != wanted {
			return
		}
	}
}

// SameProgram reports whether p runs the program that this process runs, as the same user.
//
// keysweep is not dumpable, so without root it can see only the command line of another keysweep.
// It knows one by its account and name, and counts it as skipped. Without root, Yama's
// ptrace_scope also denies the memory of most other processes, which are then gaps.
func SameProgram(procDir string, p *Process) bool {
	ours := hostfs.IDOf(filepath.Join(procDir, "self/exe"))
	return p.Twin || ours != hostfs.ID{} && hostfs.IDOf(fmt.Sprintf("%s/%d/exe", procDir, p.PID)) == ours && p.isNamedAsWeAre()
}
