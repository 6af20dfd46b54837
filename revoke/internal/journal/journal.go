// Package journal records the intent and the outcome of each step of a run, so
// that one which was cut short can be finished. It holds no value.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/state"
)

const (
	formatVersion = 1
	fileName      = "journal.jsonl"
)

// The events of a Record.
const (
	// Attempt is the start of the run, and of each taking up of it.
	Attempt = "attempt"
	Intent  = "intent"
	Outcome = "outcome"
	// End has the run's status as its Result. An interrupted attempt has none.
	End = "end"
	// Undo is the start of an undo, after which the run is never taken up again.
	Undo = "undo"
	// Saved says which keys an undo file has the values of.
	Saved = "saved"
	// Finalize says that a plan to finalize the run has been carried out.
	Finalize = "finalize"
)

// A Record is one line.
type Record struct {
	Time  time.Time `json:"time"`
	Event string    `json:"event"`
	// Version and Plan are in the first record.
	Version int             `json:"version,omitempty"`
	Plan    json.RawMessage `json:"plan,omitempty"`
	// UndoTo has the recipients of an attempt's undo files, and none if it makes none.
	UndoTo []string `json:"undo_to,omitempty"`
	// Processes are the processes that an attempt saw with a value that cannot be looked for again.
	Processes []Process `json:"holders,omitempty"`
	// Signed is the file of a plan that was signed. Signatures are those that an attempt had.
	Signed     []byte   `json:"signed,omitempty"`
	Signatures []string `json:"signatures,omitempty"`
	// KeyTypes has, by fingerprint, the keys of a Saved record.
	KeyTypes map[string]issuer.KeyType `json:"sorts,omitempty"`
	// Declarers has, for each of those keys, the agents whose entries had its value.
	Declarers map[string][]string `json:"declarers,omitempty"`
	// Fingerprint stands for Step in an Intent or Outcome at an issuer, as each plan to finalize has its own numbers.
	Fingerprint string `json:"fingerprint,omitempty"`
	// LiveAt is who had just accepted the key of such an Intent.
	LiveAt string `json:"live_at,omitempty"`
	// Finalized is the digest of a Finalize record's plan.
	Finalized string `json:"finalized,omitempty"`
	// Step counts from 1. Part is the undo file that has those, or what an intent will take away.
	Step   int    `json:"step,omitempty"`
	Part   int    `json:"part,omitempty"`
	Result string `json:"result,omitempty"`
}

// A Process is a process that a step is to end.
type Process struct {
	Step       int    `json:"step"`
	PID        int    `json:"pid"`
	StartTicks uint64 `json:"start_ticks"`
}

// A Run is one folder under "runs" in the state folder. The caller holds a lock while it adds to one.
type Run struct {
	ID, Dir string
	Records []Record
	// size is that of the whole lines. A crash can leave part of another.
	size int64
}

// New makes the folder of a run. There is no run until Add has written to it.
func New(stateDir, id string) (*Run, error) {
	run := &Run{ID: id, Dir: state.RunDir(stateDir, id)}
	if err := os.MkdirAll(run.Dir, 0o700); err != nil {
		return nil, err
	}
	return run, errors.Join(state.SyncDir(filepath.Dir(run.Dir)), state.SyncDir(stateDir))
}

// Open returns fs.ErrNotExist if there is no such run.
func Open(stateDir, id string) (*Run, error) {
	if !state.IsRunID(id) {
		return nil, fs.ErrNotExist
	}
	run := &Run{ID: id, Dir: state.RunDir(stateDir, id)}
	name := filepath.Join(run.Dir, fileName)
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	run.size = int64(len(data))
	for line := range bytes.Lines(data) {
		var record Record
		if json.Unmarshal(line, &record) != nil || record.Event == "" {
			return nil, fmt.Errorf("line %d of %q is damaged; restore the file from a backup, or move its folder away", len(run.Records)+1, name)
		}
		if run.Records = append(run.Records, record); record.Version > formatVersion {
			return nil, fmt.Errorf("%q has version %d, written by a newer keysweep; upgrade keysweep", name, record.Version)
		}
	}
	if len(run.Records) == 0 || run.Records[0].Plan == nil {
		return nil, fmt.Errorf("%q is missing its first record; restore the file from a backup, or move its folder away", name)
	}
	return run, nil
}

// All returns the runs, oldest first.
func All(stateDir string) (runs []*Run, err error) {
	folders, err := os.ReadDir(filepath.Join(stateDir, "runs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, folder := range folders {
		if run, err := Open(stateDir, folder.Name()); err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return a.Records[0].Time.Compare(b.Records[0].Time) })
	return runs, nil
}

// Add writes a record, and returns once it is on the disk.
func (r *Run) Add(record Record) error {
	if record.Time = time.Now().UTC(); len(r.Records) == 0 {
		record.Version = formatVersion
	}
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	crashPoint()
	if name := filepath.Join(r.Dir, fileName); len(r.Records) == 0 {
		err = state.Replace(name, line, 0o600)
	} else {
		err = writeAt(name, line, r.size)
	}
	if err != nil {
		return fmt.Errorf("the journal: %w", err)
	}
	crashPoint()
	r.Records, r.size = append(r.Records, record), r.size+int64(len(line))
	return nil
}

func writeAt(name string, line []byte, offset int64) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = file.Truncate(offset); err == nil {
		_, err = file.WriteAt(line, offset)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// Latest returns the last record of an event, for one step or for none, and whether there is one.
func (r *Run) Latest(event string, step int) (Record, bool) {
	for _, record := range slices.Backward(r.Records) {
		if record.Event == event && record.Step == step {
			return record, true
		}
	}
	return Record{}, false
}

// Has reports whether there is such a record.
func (r *Run) Has(event string, step int) bool {
	_, found := r.Latest(event, step)
	return found
}

// Status is how the run ended, or "" if its last attempt or undo has not.
func (r *Run) Status() string {
	for _, last := range slices.Backward(r.Records) {
		if last.Event == End {
			return last.Result
		} else if last.Event != Finalize && last.Fingerprint == "" { // finalize writes these after the end
			break
		}
	}
	return ""
}
