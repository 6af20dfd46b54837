package procs

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A region is a mapping with pages worth reading.
type region struct {
	start, end uint64
	shared     bool
}

// readRegions reads smaps, whose counts spare a look at each page of the
// terabytes that some runtimes reserve.
func (m *Memory) readRegions(dir string) error {
	smaps, err := os.Open(filepath.Join(dir, "smaps"))
	if err != nil {
		return err
	}
	defer smaps.Close()
	var current region
	var name string
	var used, code, resident bool
	lines := bufio.NewScanner(smaps)
	for lines.Scan() {
		label, rest, _ := strings.Cut(lines.Text(), " ")
		switch label {
		case "Anonymous:", "Swap:", "Private_Hugetlb:", "Shared_Hugetlb:", "Rss:":
			used = used || strings.TrimSpace(rest) != "0 kB" && (label != "Rss:" || current.shared)
			resident = resident || label == "Rss:" && strings.TrimSpace(rest) == fmt.Sprint((current.end-current.start)>>10, " kB")
		case "VmFlags:": // the last line of a mapping
			if slices.ContainsFunc(strings.Fields(rest), func(flag string) bool { return flag == "io" || flag == "pf" }) {
				continue // a device's, where a read can have effects
			}
			if used {
				m.regions = append(m.regions, current)
			}
			if file, deleted := strings.CutSuffix(name, " (deleted)"); deleted && file == "/secretmem" {
				m.Secret = true
			} else if deleted && !code && (!resident || !current.shared) {
				m.Shared = append(m.Shared, OpenFile{fmt.Sprintf("%s/map_files/%x-%x", dir, current.start, current.end), file})
			}
		default:
			if strings.HasSuffix(label, ":") || len(rest) < 4 {
				continue
			}
			if _, err := fmt.Sscanf(label, "%x-%x", &current.start, &current.end); err != nil {
				return fmt.Errorf("reading smaps: %w", err)
			}
			used, resident, code, current.shared = false, false, rest[2] == 'x', rest[3] == 's'
			name = rest[max(strings.IndexByte(rest, '/'), 0):]
		}
	}
	return lines.Err()
}
