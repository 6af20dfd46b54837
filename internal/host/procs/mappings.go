package procs

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// Mappings are the files that processes have mapped as shared, and so may write to without moving their ctime.
// A mapping that is read-only counts too, as its process can change that.
type Mappings struct {
	// inodes has only their lower halves, and no device: for btrfs and overlays, stat gives other numbers than a process's maps.
	inodes map[uint32]bool
	// Complete says that the mappings of all the listed processes could be read.
	Complete bool
}

// Has may be true for a file that is not mapped, and never the other way round.
func (m Mappings) Has(file hostfs.ID) bool { return m.inodes[uint32(file.Inode)] }

// Mappings reads those of processes that Inspect has seen.
func (t *Table) Mappings(procDir string) Mappings {
	m := Mappings{map[uint32]bool{}, t.Hidden == "" && Live(procDir)}
	if !Live(procDir) {
		return m
	}
	for _, p := range t.ByPID {
		maps, err := os.ReadFile(filepath.Join(procDir, strconv.Itoa(p.task), "maps"))
		m.Complete = m.Complete && (p.Twin || p.Unread == nil && (err == nil || hostfs.Absent(err)))
		for line := range bytes.Lines(maps) {
			const inodeField = 4
			if _, rest, _ := bytes.Cut(line, []byte(" ")); len(rest) > 3 && rest[3] == 's' {
				if fields := bytes.Fields(line); len(fields) > inodeField {
					inode, _ := strconv.ParseUint(string(fields[inodeField]), 10, 64)
					m.inodes[uint32(inode)] = true
				}
			}
		}
	}
	return m
}
