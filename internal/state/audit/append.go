package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/keysweep/keysweep/internal/state"
)

// Path returns the path of the log in a state folder.
func Path(stateDir string) string { return filepath.Join(stateDir, "audit.jsonl") }

func headPath(stateDir string) string { return filepath.Join(stateDir, "audit.head") }

// A head says where the log ended, so that one which has lost its end is noticed.
type head struct {
	Version  int    `json:"version"`
	Sequence int    `json:"sequence"`
	Hash     string `json:"hash"`
	Size     int64  `json:"size"`
}

// readHead returns the zero head if there is none that can be read.
func readHead(stateDir string) (h head) {
	data, _ := os.ReadFile(headPath(stateDir))
	if json.Unmarshal(data, &h) != nil {
		return head{}
	}
	return h
}

// Append chains a record to the log, and returns once it is on the disk. Damage
// does not stop it, and is not covered up by it.
func Append(stateDir string, record Record) error {
	lock, err := state.Lock(stateDir, "audit", true)
	if err == nil {
		defer lock.Close()
		err = appendLocked(stateDir, record)
	}
	if err != nil {
		return fmt.Errorf("the audit log: %w", err)
	}
	return nil
}

func appendLocked(stateDir string, record Record) error {
	last, size := readHead(stateDir), int64(0)
	info, err := os.Stat(Path(stateDir))
	if err == nil {
		size = info.Size()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var line []byte
	if size != last.Size && size > 0 { // a crash came between the two writes, or someone has edited it
		data, err := os.ReadFile(Path(stateDir))
		if err != nil {
			return err
		}
		log := parse(data)
		if n := len(log.Records); n > 0 && log.Records[n-1].Sequence > last.Sequence {
			last.Sequence, last.Hash = log.Records[n-1].Sequence, log.Records[n-1].Hash
		}
		if record.Torn = log.endsTorn; !bytes.HasSuffix(data, []byte("\n")) {
			line = []byte("\n")
		}
	}
	record.Version, record.Sequence, record.Previous, record.Time = formatVersion, last.Sequence+1, last.Hash, time.Now().UTC()
	if record.Type != Execution {
		record.Operator = operator()
	}
	line = append(line, record.seal()...)
	file, err := os.OpenFile(Path(stateDir), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	data, _ := json.Marshal(head{formatVersion, record.Sequence, record.Hash, size + int64(len(line))}) // it has only numbers and a string
	return state.Replace(headPath(stateDir), append(data, '\n'), 0o600)
}
