package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// Digest names the files that were merged, whatever they are called. It is what this prints:
//
//	sha256sum FILE... | cut -c-64 | sort | sha256sum
//
// A report that was not read from a file counts as the JSON that it would be saved as.
func (f *Fleet) Digest() (digest string, files int) {
	digests := slices.Sorted(slices.Values(f.digests))
	if reports := f.Reports(); len(digests) == 0 && len(reports) == 1 {
		saved := sha256.New()
		_ = display.JSON(saved, reports[0].Report) // a report has nothing that JSON cannot hold
		digests = []string{hex.EncodeToString(saved.Sum(nil))}
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, "\n")+"\n"))), len(digests)
}
