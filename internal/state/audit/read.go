package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Log is what the file has. It is intact if it has no Faults.
type Log struct {
	Records []Record
	Faults  []Fault
	// endsTorn says that a crash has left part of a line at its end.
	endsTorn bool
}

// A Fault is a sign that the log has been changed. Line is zero for one at its end.
type Fault struct {
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
}

func (l *Log) fault(line int, format string, args ...any) {
	l.Faults = append(l.Faults, Fault{line, fmt.Sprintf(format, args...)})
}

// Read reads and checks the log of a state folder. With none, it is empty.
func Read(stateDir string) (*Log, error) {
	// The head is read first, as it is written last.
	end := readHead(stateDir)
	data, err := os.ReadFile(Path(stateDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l := parse(data)
	if i := slices.IndexFunc(l.Records, func(r Record) bool { return r.Version > formatVersion }); i >= 0 && len(l.Faults) == 0 {
		return nil, fmt.Errorf("%q has version %d, written by a newer keysweep; upgrade keysweep", Path(stateDir), l.Records[i].Version)
	}
	switch {
	case end.Sequence == 0 && len(l.Records) > 1: // a crash can come before the first head
		l.fault(0, "audit.head is missing or damaged, so records may have been removed from the end of the log")
	case end.Sequence > 0 && !l.Has(end.Hash):
		l.fault(0, "the log should end with record %d, but that record has been removed or replaced", end.Sequence)
	}
	return l, nil
}

// Has reports whether a record has this hash.
func (l *Log) Has(hash string) bool {
	return slices.ContainsFunc(l.Records, func(r Record) bool { return r.Hash == hash })
}

func parse(data []byte) *Log {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	l := &Log{Records: []Record{}, Faults: []Fault{}}
	var last Record
	// unread has the lines since the last record that are none.
	var unread []int
	number, ended := 0, true
	for line := range bytes.Lines(data) {
		number, ended = number+1, bytes.HasSuffix(line, []byte("\n"))
		var record Record
		if line = bytes.Trim(line, " \t\r\n"); len(line) == 0 {
			continue
		} else if json.Unmarshal(line, &record) != nil || record.Hash == "" {
			unread = append(unread, number)
			continue
		}
		if !record.Torn {
			l.unreadable(unread)
		}
		switch {
		case !record.sealed(line):
			l.fault(number, "record %d has been edited", record.Sequence)
		case record.Sequence != last.Sequence+1:
			l.fault(number, "record %d is where record %d should be: records have been removed, moved or repeated", record.Sequence, last.Sequence+1)
		case record.Previous != last.Hash:
			l.fault(number, "record %d was not written after the record that now comes before it", record.Sequence)
		}
		l.Records, last, unread = append(l.Records, record), record, nil
	}
	if l.endsTorn = len(unread) > 0 && !ended; !l.endsTorn {
		l.unreadable(unread)
	}
	return l
}

func (l *Log) unreadable(lines []int) {
	for _, line := range lines {
		l.fault(line, "this line is not a valid record")
	}
}
