package unpack

import (
	"bufio"
	"crypto"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

// randomDelta copies pieces of base, and inserts others, from so few letters that they often spell a word by chance.
func randomDelta(random *rand.Rand, base string) (delta, object string) {
	for range 1 + random.IntN(3) {
		if start := random.IntN(len(base)) * random.IntN(2); random.IntN(3) > 0 {
			size := 1 + random.IntN(len(base)-start)
			delta, object = delta+string([]byte{0xb3, byte(start), byte(start >> 8), byte(size), byte(size >> 8)}), object+base[start:start+size]
		} else {
			added := []string{"a", "b", "ab", strings.Repeat("-", 127)}[random.IntN(4)]
			delta, object = delta+string([]byte{byte(len(added))})+added, object+added
		}
	}
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(base))), uint64(len(object)))) + delta, object
}

func TestTheScreenLosesNoObject(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	file := packOf(crypto.SHA1, func(p *packtest.Pack) {
		objects := []string{strings.Repeat("a-b-", 200), "aab", "-" + packtest.Gzip(strings.Repeat("aab", 50))}
		offsets := []int{p.Blob(objects[0]), p.Blob(objects[1]), p.Blob(objects[2])}
		size := byte(len(objects[2]))
		p.OnOffset(offsets[2], string([]byte{size, size - 1, 0x91, 1, size - 1})) // which makes it a gzip file
		for range 1000 {
			base := random.IntN(len(objects))
			delta, object := randomDelta(random, objects[base])
			objects, offsets = append(objects, object), append(offsets, p.OnOffset(offsets[base], delta))
		}
	})
	// Like a rule, this also depends on where the text starts and ends.
	holds := func(text string) bool {
		return strings.Contains(text, "aab") || strings.Contains(text, "^b") || strings.Contains(text, "a$")
	}
	read := func(screen Screen) (found []int64, visits int) {
		u := New(t.Context(), int64(len(file)), &Reserve{})
		u.Screen = screen
		u.File("/a", section(file), func(at Place, content *bufio.Reader) {
			data, _ := io.ReadAll(content)
			if visits++; holds("^" + string(data) + "$") {
				found = append(found, at.Part)
			} else {
				at.NoteEmpty()
			}
		})
		return found, visits
	}
	want, all := read(nil)
	got, visits := read(func(object []byte, changes [][2]int) bool {
		text := "^^" + string(object) + "$$"
		return !slices.ContainsFunc(changes, func(c [2]int) bool { return holds(text[c[0] : c[1]+4]) })
	})
	if !slices.Equal(got, want) || len(want) < 100 || visits > all*3/4 {
		t.Errorf("got %d objects in %d visits, want the same %d in far fewer than %d", len(got), visits, len(want), all)
	}
}
