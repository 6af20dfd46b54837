package procs

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// takeProcArgs fills p from macOS's kern.procargs2, as sysctl_procargsx in
// XNU's bsd/kern/kern_sysctl.c returns it:
//
//	argc (4 bytes) | path, padded to 8 | arguments | environment, padded to 8 | the kernel's own strings
//
// All but argc is a copy of the process's stack, which it may have written over.
// This is tested only on Linux. macOS does not give the working folder, so $PWD is followed instead.
func (p *Process) takeProcArgs(block []byte) {
	const countSize, alignment = 4, 8
	area := string(block[min(countSize, len(block)):])
	program, afterProgram, ok := strings.Cut(area, "\x00")
	if !ok {
		p.Unread = gapcode.Errorf(gapcode.Unsupported, "environment and command line: not in the form that macOS gives them")
		return
	}
	argc := int64(binary.LittleEndian.Uint32(block))
	if path.IsAbs(program) {
		p.Exe = program
	}

	// Only the padding is skipped, since the first argument may be empty.
	padding := min(alignment-1-len(program)%alignment, len(afterProgram)-len(strings.TrimLeft(afterProgram, "\x00")))
	words := splitAtNULs(afterProgram[padding:])
	count := min(argc, int64(len(words)))
	p.Argv = slices.Clone(words[:count])

	// An empty string does not end the environment: Node's process.title leaves a run of them
	// before it. Nothing else marks its end, so the kernel's few strings stay in.
	p.Env = slices.DeleteFunc(words[count:], func(word string) bool { return word == "" })
	p.Cwd = p.Getenv("PWD")

	// The kernel withholds an environment without an error, by ending the block argc strings after
	// all the padding. A process that really has none still has the kernel's strings.
	if int64(len(splitAtNULs(strings.TrimLeft(afterProgram, "\x00")))) <= argc {
		p.Unread = gapcode.Errorf(gapcode.Unsupported, "environment: macOS withholds that of a restricted program, even from root")
	}
}

func splitAtNULs(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
}
