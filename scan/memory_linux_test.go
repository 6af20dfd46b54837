package scan

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

const reserved = 1 << 30

// mapAndHold puts the pieces of descriptor 3 where only a careful reader finds them, and wipes its own copy.
func mapAndHold() {
	page := os.Getpagesize()
	input := make([]byte, 64<<10)
	n, _ := os.NewFile(3, "").Read(input)
	pieces := bytes.Split(input[:n], []byte("\n"))
	mapping := func(size, flags int) []byte {
		memory, _ := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANONYMOUS|unix.MAP_NORESERVE|flags)
		return memory
	}
	sparse := mapping(reserved, unix.MAP_PRIVATE)
	copy(sparse[reserved/2-10:], pieces[0]) // across two pages, far into untouched ones
	split := mapping(2*page, unix.MAP_PRIVATE)
	copy(split[page-10:], pieces[1])
	_ = unix.Mprotect(split[page:], unix.PROT_NONE) // across two mappings, one of them protected
	copy(mapping(page, unix.MAP_SHARED), pieces[2])
	dense := mapping(3*extract.ChunkSize, unix.MAP_PRIVATE)
	for i := range dense {
		dense[i] = ' '
	}
	copy(dense[len(dense)-len(pieces[3])-1:], pieces[3]) // not to the end, where the next mapping may adjoin
	clear(input)
	fmt.Println(os.Getpid())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// startOtherMapper gives a child the pieces of descriptor 4, and waits until it holds them.
func startOtherMapper() {
	child := exec.Command("/proc/self/exe")
	child.Args[0], child.Env, child.Stdin = "holder", []string{holderVariable + "=mapper"}, os.Stdin
	child.ExtraFiles = []*os.File{os.NewFile(4, "")}
	if ready, err := child.StdoutPipe(); err == nil && child.Start() == nil {
		_, _ = ready.Read(make([]byte, 16))
	}
}

func pipeOf(h *fixture.Host, pieces ...string) *os.File {
	reader, writer, err := os.Pipe()
	h.Must(err)
	_, err = fmt.Fprintf(writer, "%s\n%s\n%s\n%s", pieces[0], pieces[1], pieces[2], pieces[3])
	h.Must(err)
	h.Must(writer.Close())
	return reader
}

func startMapper(t *testing.T, h *fixture.Host, pieces ...string) int {
	return startMapperAs(t, h, "holder", pieces...)
}

func startMapperAs(t *testing.T, h *fixture.Host, program string, pieces ...string) int {
	reader := pipeOf(h, pieces...)
	defer reader.Close()
	pid, _ := startHolder(t, h, "mapper", func(cmd *exec.Cmd) { cmd.Args[0], cmd.ExtraFiles = program, []*os.File{reader} })
	return pid
}

func withMemory(o *Options) { o.SkipMemory = false }

func TestMemoryIsReadWithoutMakingTheProcessGrow(t *testing.T) {
	h := fixture.New(t)
	inFile, removed, shaped, named := h.Plant("/home/agent/.env", "A_TOKEN=<OPAQUE>")[0], mint.Opaque(32), mint.GitHub(), mint.Opaque(32)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(removed)
	pid := startMapper(t, h, inFile, wide, shaped, "B_TOKEN="+named+"\x00")
	pageTables := func() string {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		h.Must(err)
		return string(regexp.MustCompile(`VmPTE:.*`).Find(status))
	}
	var before, after int
	_, _ = fmt.Sscanf(pageTables(), "VmPTE: %d", &before)
	sweepHost(t, h, tree(pid)).only(inFile)
	result := sweepHost(t, h, tree(pid), withMemory, func(o *Options) { declared.GuideOf(o).Traces = []string{rules.Trace(testKey, rules.NewValue(removed))} })
	result.only(inFile, removed, shaped, named)
	result.noGaps()
	for _, value := range []string{inFile, removed, shaped, named} {
		if seen := result.at(value, ""); seen.Source != SourceMemory || seen.PID != pid {
			t.Errorf("got %+v", seen)
		}
	}
	// Reading the reserved gigabyte would add two megabytes of page tables.
	if _, _ = fmt.Sscanf(pageTables(), "VmPTE: %d", &after); before == 0 || after > before+500 || result.Coverage.MemoryBytes > reserved/4 {
		t.Errorf("page tables went from %d to %d kB, and %d bytes were read", before, after, result.Coverage.MemoryBytes)
	}
}

func TestBadCopiesInMemoryAreNoKeysOfTheirOwn(t *testing.T) {
	h := fixture.New(t)
	key, other := mint.Anthropic("oat01"), mint.Anthropic("oat01")
	h.Write("/home/agent/note", key)
	pid := startMapper(t, h, key[:70], key+"andTheNextString", key[:60]+mint.Opaque(30), other)
	sweepHost(t, h, tree(pid), withMemory).only(key, other)

	short, named := mint.GitHub(), mint.Opaque(32)
	h.Write("/home/agent/note", short)
	pid = startMapper(t, h, short[:32]+mint.Opaque(8)+" "+short[:10]+short[8:38], "A_TOKEN="+named[:24]+named[1:], "A_TOKEN="+named[:20], "A_TOKEN="+named)
	sweepHost(t, h, tree(pid), withMemory).only(short, named)

	team := "xoxp-" + mint.Chars(13, mint.Digits) + "-" + mint.Chars(13, mint.Digits) + "-" + mint.Chars(13, mint.Digits) + "-"
	siblings := []string{team + mint.Hex(32), team + mint.Hex(32), mint.JWT(), mint.JWT()}
	sweepHost(t, h, tree(startMapper(t, h, siblings...)), withMemory).only(append(siblings, short)...)
}

// Each process has one value under a name and the other's under none, so the order of reading does not matter.
func TestAValueThatOnlyMemoryHasIsFoundInEveryProcess(t *testing.T) {
	for name, others := range map[string]int{"alone": 0, "among more than are searched for at once": mostLate + 1} {
		t.Run(name, func(t *testing.T) {
			h := fixture.New(t)
			first, second, crowd := mint.Opaque(32), mint.Opaque(32), make([]string, others)
			for i := range crowd {
				crowd[i] = mint.GitHub()
			}
			pipes := []*os.File{
				pipeOf(h, "A_TOKEN="+first, second, "B_TOKEN="+second[:20], strings.Join(crowd, " ")),
				pipeOf(h, "B_TOKEN="+second, first, "A_TOKEN="+first[:20], ""),
			}
			defer pipes[0].Close()
			defer pipes[1].Close()
			pid, _ := startHolder(t, h, "mappers", func(cmd *exec.Cmd) { cmd.ExtraFiles = pipes })
			result := sweepHost(t, h, tree(pid), withMemory)
			result.only(append(crowd, first, second)...)
			for _, value := range []string{first, second} {
				if seen := result.key(value).Sightings; len(seen) != 2 || seen[0].PID == seen[1].PID {
					t.Errorf("a value is seen at %+v, want once in each process", seen)
				}
			}
		})
	}
}

func TestAValueThatOnlyMemoryHasKeepsItsNameInEveryProcess(t *testing.T) {
	h := fixture.New(t)
	value := mint.Opaque(32)
	pipes := []*os.File{pipeOf(h, value+" A_TOKEN="+value, "", "", ""), pipeOf(h, value+" A_TOKEN="+value, "", "", "")}
	defer pipes[0].Close()
	defer pipes[1].Close()
	pid, _ := startHolder(t, h, "mappers", func(cmd *exec.Cmd) { cmd.ExtraFiles = pipes })
	if seen := sweepHost(t, h, tree(pid), withMemory).key(value).Sightings; len(seen) != 2 || seen[0].Name != "A_TOKEN" || seen[1].Name != "A_TOKEN" {
		t.Errorf("it is seen at %+v, want as A_TOKEN in both processes", seen)
	}
}

func TestACopyInOtherLettersOrWithoutItsStartIsNoKeyOfItsOwn(t *testing.T) {
	h := fixture.New(t)
	key, plain := mint.Anthropic("api03"), mint.Opaque(40)
	h.Write("/home/agent/.env", "A_KEY="+key+"\nB_TOKEN="+plain)
	pid := startMapper(t, h, strings.ToLower(key), "C_TOKEN="+strings.ToUpper(plain), "Authorization: Bearer "+plain[9:], "C_TOKEN=q7"+plain[3:]+"next")
	sweepHost(t, h, tree(pid), withMemory).only(key, plain)

	h = fixture.New(t)
	other := mint.Opaque(40)
	pid = startMapper(t, h, strings.ToLower(key), key, "C_TOKEN="+plain, "C_TOKEN="+other[:30]+plain[8:18])
	sweepHost(t, h, tree(pid), withMemory).only(key, plain, other[:30]+plain[8:18])
}

func TestAKeyWithTheLabelOfAnotherIsNoCopyOfIt(t *testing.T) {
	h := fixture.New(t)
	kept, other := "acme_live_a"+mint.Opaque(32), "acme_live_b"+mint.Opaque(32)
	h.Write("/home/agent/.env", "A_TOKEN="+kept)
	pid := startMapper(t, h, "B_TOKEN="+other, "C_TOKEN="+kept[:16]+mint.Opaque(20), "", "")
	sweepHost(t, h, tree(pid), withMemory).only(kept, other)
}

func TestARuntimesOwnTokenIsExcusedOnlyInItsOwnMemory(t *testing.T) {
	const header = "authorization: Bearer "
	h := fixture.New(t)
	own, shaped, other := mint.UUID(), mint.GitHub(), mint.Opaque(32)
	pieces := []string{header + own, header + own + "hread", header + shaped, header + other}
	codex := startMapperAs(t, h, "/opt/codex-x86_64-unknown-linux-musl", pieces...)
	result := sweepHost(t, h, tree(codex), withMemory)
	if result.only(shaped, other); result.skipped(skippedOwnTokens) != 1 || result.at(shaped, "").Process != "codex" {
		t.Errorf("got %+v and %+v, want one own token and a process called codex", result.Coverage.Skipped, result.Processes)
	}
	sweepHost(t, h, tree(codex), withMemory, func(o *Options) { declared.GuideOf(o).Fingerprints = []string{fingerprintOf(own)} }).only(own, shaped, other)
	sweepHost(t, h, tree(startMapper(t, h, header+own, "", shaped, "")), withMemory).only(own, shaped)
}

func TestAnOwnTokenStaysExcusedWhereMemoryHasGarbledItsName(t *testing.T) {
	h := fixture.New(t)
	cut, renamed, other := mint.Hex(32), mint.Hex(32), mint.Hex(32)
	h.Write("/home/agent/a.log", "CLAUDE_CODE_MESSAGING_TOKEN="+renamed)
	pid := startMapperAs(t, h, "claude", "ODE_MESSAGING_TOKEN="+cut, "X7_GING_TOKEN="+renamed, "", "STAGING_TOKEN="+other)
	sweepHost(t, h, tree(pid), withMemory).only(other)
}

func TestMemoryThatCannotBeReadIsAGap(t *testing.T) {
	h := fixture.New(t)
	h.Write("/proc/811/stat", "811 (node) S 1 0 0 0 0 0")
	if gaps := sweepHost(t, h, withMemory).Gaps; len(gaps) != 1 || gaps[0].PID != 811 {
		t.Errorf("gaps: %+v", gaps)
	}
}

// BenchmarkMemory is a whole sweep of a process with 512 MiB of noise, with every rule and 1,000 removed values.
func BenchmarkMemory(b *testing.B) {
	h := fixture.New(b)
	var traces []string
	for range 1000 {
		traces = append(traces, rules.Trace(testKey, rules.NewValue(mint.Opaque(32))))
	}
	pid, _ := startHolder(b, h, "large", func(*exec.Cmd) {})
	for b.Loop() {
		b.SetBytes(sweepHost(b, h, tree(pid), withMemory, func(o *Options) { declared.GuideOf(o).Traces = traces }).Coverage.MemoryBytes)
	}
	var usage unix.Rusage
	h.Must(unix.Getrusage(unix.RUSAGE_SELF, &usage))
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
}
