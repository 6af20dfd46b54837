package procs

import (
	"bytes"
	"hash/maphash"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// youth is how long a new process is closely watched for an exec, which gives it
// another environment. After that only a change of its program is noticed, which costs less.
const youth = 10 * time.Second

// A Poller notices processes that start and end. It keeps nothing that they hold.
type Poller struct {
	// Dir is the proc folder. Where there is none, nothing is noticed.
	Dir string
	// Top, if not zero, narrows it to that process's descendants.
	Top int

	known map[int]*sighted
	// announced has a hash of each environment and command line that Poll has returned.
	announced map[uint64]bool
	buffer    [32 << 10]byte
	// lastID is the id that the kernel had last given out at the time of the last listing.
	lastID           string
	listed, youngest time.Time
	turn             int
}

type sighted struct {
	at time.Time
	// environment is where its environment lies.
	environment [2]uint64
	// program is empty for a kernel thread, and for a process that we may not read.
	program string
}

// Poll returns what has happened since the last call. Our own children do not count.
func (p *Poller) Poll() (started, ended []int) {
	if p.noticeExecs(); p.quiet() {
		return nil, nil
	}
	dir, err := os.Open(p.Dir)
	if err != nil {
		return nil, nil
	}
	names, _ := dir.Readdirnames(-1) // what is missed now counts as started later
	_ = dir.Close()
	first, now := p.known == nil, time.Now()
	alive := make(map[int]*sighted, len(p.known))
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		seen := p.known[pid]
		if seen == nil {
			if seen = (&sighted{program: p.program(pid)}); !first {
				seen.at, p.youngest = now, now
			}
		}
		if alive[pid] = seen; now.Sub(seen.at) > youth {
			continue
		}
		if parent, environment := p.stat(pid); environment != seen.environment && p.inScope(parent) {
			if seen.environment = environment; p.novel(name) {
				started = append(started, pid)
			}
		}
	}
	for pid := range p.known {
		if alive[pid] == nil {
			ended = append(ended, pid)
		}
	}
	p.known = alive
	return started, ended
}

// noticeExecs makes a process young again when it runs another program. Each call looks at a share of them.
func (p *Poller) noticeExecs() {
	const fewestShares, largestShare = 3, 400
	shares := max(fewestShares, len(p.known)/largestShare)
	p.turn = (p.turn + 1) % shares
	for pid, seen := range p.known {
		if seen.program == "" || pid%shares != p.turn {
			continue
		}
		if program := p.program(pid); program != seen.program {
			seen.program, seen.at, p.youngest = program, time.Now(), time.Now()
		}
	}
}

func (p *Poller) program(pid int) string {
	program, _ := os.Readlink(p.Dir + "/" + strconv.Itoa(pid) + "/exe")
	return program
}

var hashSeed = maphash.MakeSeed()

// novel spares a loop that starts one command again and again a look at each.
func (p *Poller) novel(pid string) bool {
	const mostRemembered = 10_000
	defer clear(p.buffer[:])
	var hash uint64
	for _, part := range []string{"environ", "cmdline"} {
		file, err := os.Open(filepath.Join(p.Dir, pid, part))
		if err != nil {
			return true
		}
		for n, _ := file.Read(p.buffer[:]); n > 0; n, _ = file.Read(p.buffer[:]) {
			hash = hash*31 + maphash.Bytes(hashSeed, p.buffer[:n])
		}
		_ = file.Close()
	}
	if p.announced == nil || len(p.announced) == mostRemembered {
		p.Forget()
	}
	repeated := p.announced[hash]
	p.announced[hash] = true
	return !repeated
}

// Forget has Poll return a process even if it is just like one that it returned before.
func (p *Poller) Forget() { p.announced = map[uint64]bool{} }

// quiet spares an idle machine most listings, whose cost grows with its number of processes.
func (p *Poller) quiet() bool {
	const longest = 4 * time.Second // for an exit to be noticed
	load, _ := os.ReadFile(filepath.Join(p.Dir, "loadavg"))
	lastID := string(load[bytes.LastIndexByte(load, ' ')+1:])
	// The id is that of our own namespace, whichever proc folder it is read from.
	if p.Dir == "/proc" && lastID != "" && lastID == p.lastID && time.Since(p.youngest) > youth && time.Since(p.listed) < longest {
		return true
	}
	p.lastID, p.listed = lastID, time.Now()
	return false
}

// stat gives no environment for a kernel thread, a zombie, or a process that we may not read.
func (p *Poller) stat(pid int) (parent int, environment [2]uint64) {
	data, _ := os.ReadFile(filepath.Join(p.Dir, strconv.Itoa(pid), "stat"))
	_, field := parseStat(string(data))
	return int(field(parentField)), [2]uint64{field(environmentStartField), field(environmentEndField)}
}

func (p *Poller) inScope(parent int) bool {
	if self, _ := os.Readlink(filepath.Join(p.Dir, "self")); self == strconv.Itoa(parent) {
		return false
	}
	const deepest = 64
	for range deepest {
		if p.Top == 0 || parent == p.Top || parent == 0 {
			break
		}
		parent, _ = p.stat(parent)
	}
	return p.Top == 0 || parent == p.Top
}
