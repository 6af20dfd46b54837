package rules

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var traceKey = bytes.Repeat([]byte{1}, 32)

func newKnown(t testing.TB, values []Value, traces ...string) *Known {
	k, err := NewKnown(traceKey, values, traces...)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestAValueOrItsTraceIsFoundInAnyBytes(t *testing.T) {
	for _, value := range []string{mint.Opaque(20), "n" + mint.Hex(23), mint.GitHub(), mint.JWT()} {
		trace := Trace(traceKey, NewValue(value))
		if fixture.Leaked(trace, value) {
			t.Error("a trace holds its value")
		}
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(value)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(value)
		for _, known := range []*Known{newKnown(t, []Value{NewValue(value), NewValue("postgres")}), newKnown(t, nil, trace)} {
			for offset := range 9 {
				padding := strings.Repeat("\xff", offset)
				amidBinary := []byte(strings.Repeat("\xff", 50+offset) + value + strings.Repeat("\xff", 70))
				for form, written := range []string{value, "\x00\\" + value, little, big, base64.StdEncoding.EncodeToString([]byte(little)), base64.StdEncoding.EncodeToString(amidBinary), "x" + base64.URLEncoding.EncodeToString([]byte(value))} {
					data := []byte("postgres " + value[:len(value)-1] + "." + padding + written)
					if !slices.Equal(valuesOf(matchesOf(inStrings(data, known.plainOrBase64))), []string{value}) || !slices.Equal(valuesOf(known.Find(data)), []string{value}) {
						t.Errorf("%d bytes in form %d at offset %d", len(value), form, offset)
					}
				}
			}
		}
	}
}

// The shortest value, their number and any trace each set the stride of the search.
func TestAValueIsFoundAtEveryOffsetWithEveryStride(t *testing.T) {
	long := mint.Opaque(60)
	crowd := make([]Value, fewWindows/6)
	for i := range crowd {
		crowd[i] = NewValue(mint.Opaque(30))
	}
	strides := map[int]bool{}
	for length := 12; length <= windowSize+longestStride; length++ {
		short := mint.Opaque(length)
		both := []Value{NewValue(short), NewValue(long)}
		for _, known := range []*Known{newKnown(t, both), newKnown(t, append(both, crowd...)), newKnown(t, both[:1], Trace(traceKey, both[1]))} {
			strides[known.stride] = true
			for before := range 2 * windowsPerBlock * longestStride {
				for _, value := range []string{short, long} {
					for _, after := range []int{0, 1, 200} {
						text := strings.Repeat(" ", before) + value + strings.Repeat(" ", after)
						if found := known.Find([]byte(text)); len(found) != 1 || found[0].Start != before || found[0].Value.Reveal() != value {
							t.Fatalf("%d bytes, between %d and %d, with a stride of %d: got %v", len(value), before, after, known.stride, found)
						}
					}
				}
			}
		}
	}
	if len(strides) != longestStride-traceWindows+1 {
		t.Errorf("only the strides %v were tried", strides)
	}
}

func TestOnlyARemovedValueThatIsSetOffIsFoundWithinALongerOne(t *testing.T) {
	inner := mint.Opaque(40)
	for _, c := range []struct {
		outer                string
		removed, wantedAlone bool
	}{
		{"client7:" + inner, true, true}, {inner + "|tee", true, true},
		{"client7:" + inner, false, false}, {inner + "Zq3", true, false}, {inner + ".Zq3", true, false},
	} {
		var traces []string
		if c.removed {
			traces = append(traces, Trace(traceKey, NewValue(inner)))
		}
		want := []string{c.outer}
		if c.wantedAlone {
			want = append(want, inner)
		}
		if got := valuesOf(newKnown(t, []Value{NewValue(c.outer), NewValue(inner)}, traces...).Find([]byte("A=" + c.outer))); !slices.Equal(got, want) {
			t.Errorf("%q, removed %t: %d values, want %d", strings.Replace(c.outer, inner, "…", 1), c.removed, len(got), len(want))
		}
	}
}

func TestARemovedValueIsFoundInTheBase64OfAKeptOne(t *testing.T) {
	removed := mint.Opaque(40)
	kept := base64.StdEncoding.EncodeToString([]byte("client7:" + removed))
	known := newKnown(t, []Value{NewValue(kept)}, Trace(traceKey, NewValue(removed)))
	if got := valuesOf(known.Find([]byte("A=" + kept))); !slices.Equal(got, []string{kept, removed}) {
		t.Errorf("%d values, want both", len(got))
	}
}

func TestMemoryGivesShortValuesOtherScriptsAndWideShapes(t *testing.T) {
	short, accented, token := mint.Opaque(12), "ü"+mint.Opaque(20), mint.GitHub()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(token)
	known := newKnown(t, []Value{NewValue(short), NewValue(accented)})
	for offset := range 16 {
		noise := strings.Repeat("\xff", 1+offset)
		got := valuesOf(newSet(t).FindInMemory([]byte(noise+short+noise+accented+noise+wide+noise+"apiKey: "+mint.Opaque(32)), known))
		if !slices.Contains(got, short) || !slices.Contains(got, accented) || !slices.Contains(got, token) || len(slices.Compact(slices.Sorted(slices.Values(got)))) != 3 {
			t.Errorf("offset %d: %d values", offset, len(got))
		}
	}
}

// heapLike mixes what a process's memory holds: zeros, pointers, text, wide text and noise.
func heapLike(size int) []byte {
	var heap []byte
	for len(heap) < size {
		heap = append(heap, make([]byte, 8*rand.IntN(12))...)
		for range rand.IntN(12) {
			heap = binary.LittleEndian.AppendUint64(heap, 0x7f0000000000|rand.Uint64N(1<<32))
		}
		heap = append(heap, "function loadConfiguration(name) { return cache[name] ?? readFileSync(name) }"[rand.IntN(40):]...)
		heap = append(append(heap, "t\x00e\x00x\x00t\x00 \x00o\x00f\x00 \x00i\x00t\x00"...), mint.Bytes(rand.IntN(48))...)
	}
	return heap
}

func BenchmarkMemoryForRemovedValues(b *testing.B) {
	var traces []string
	var last string
	for range 1000 {
		last = mint.Opaque(32)
		traces = append(traces, Trace(traceKey, NewValue(last)))
	}
	known, heap := newKnown(b, nil, traces...), append([]byte(last), heapLike(32<<20)...)
	b.SetBytes(int64(len(heap)))
	b.ReportAllocs()
	for b.Loop() {
		found := 0
		for chunk := range slices.Chunk(heap, 1<<20) {
			found += len(inStrings(chunk, known.plainOrBase64))
		}
		if found != 1 {
			b.Fatal("not found")
		}
	}
}

func TestValuesThatShareAWindowShareANeedle(t *testing.T) {
	var values []Value
	end := mint.Opaque(20)
	for range 500 {
		values = append(values, NewValue(mint.Opaque(20)+end))
	}
	known, _ := NewKnown(nil, values)
	for _, needles := range known.windows {
		if len(needles) != 1 {
			t.Fatalf("a window has %d needles", len(needles))
		}
	}
	if found := known.Find([]byte("a " + values[7].Reveal())); len(found) != 1 || found[0].Value.Reveal() != values[7].Reveal() {
		t.Errorf("got %v", found)
	}
}
