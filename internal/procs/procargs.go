package procs

import (
	"encoding/binary"
	"slices"
	"strings"
)

// splitProcArgs reads macOS's kern.procargs2: a count, the program's path,
// padding, the arguments, and the environment up to an empty string.
func splitProcArgs(block []byte) (argv, env []string) {
	if len(block) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.LittleEndian.Uint32(block)), len(words))
	argv, env = words[:count], words[count:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return argv, env
}
