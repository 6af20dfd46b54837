package audit

import (
	"os"
	"testing"
)

func FuzzParse(f *testing.F) {
	saved, err := os.ReadFile("../../../revoke/testdata/version-1-approved/audit.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saved)
	genuine := parse(saved).Records
	f.Fuzz(func(t *testing.T, data []byte) {
		// Changed bytes cannot seal a record, so a log without a fault is a start of the saved one.
		log := parse(data)
		for i, record := range log.Records {
			if len(log.Faults) == 0 && (i >= len(genuine) || record.Hash != genuine[i].Hash) {
				t.Errorf("record %d passes for intact", i+1)
			}
		}
	})
}
