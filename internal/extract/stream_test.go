package extract

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func TestAKnownValueAcrossAChunksEdgeIsFoundOrIsAGap(t *testing.T) {
	x, key, value := newExtractor(t), mint.Bytes(secret.KeySize), secret.New(mint.Opaque(limits.ValueSize))
	atHand, _ := rules.NewKnown(key, []rules.Value{value})
	traced, _ := rules.NewKnown(key, nil, rules.Trace(key, value))
	const edge = ChunkSize + limits.Overlap
	encoded := value.Reveal()
	for layers := 1; layers <= limits.Encodings; layers++ {
		encoded = base64.StdEncoding.EncodeToString([]byte(encoded))
		for start := edge - len(encoded) - 1000; start < edge+1000; start += len(encoded) / 7 {
			for _, x.Known = range []*rules.Known{atHand, traced} {
				result, err := x.Stream(t.Context(), places.File{}, strings.NewReader(strings.Repeat("\n", start)+encoded+strings.Repeat("\n", 2*limits.Overlap)))
				isGap := result.Cuts() == tooLong
				isFound := len(result.Values) == 1 && len(result.Values[0].Locations) == 1 && result.Values[0].Locations[0].Line == start+1
				if err != nil || !isFound && !isGap || isGap && len(encoded) <= limits.KeySize {
					t.Errorf("%d layers from %d: %d values, the gaps %q, and %v", layers, start-edge, len(result.Values), result.Cuts().Gaps(), err)
				}
			}
		}
	}
}
