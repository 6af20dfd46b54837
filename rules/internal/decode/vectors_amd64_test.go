//go:build !purego

package decode

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// eachFenced gives check texts made of pieces, each laid against either end of its memory, so that a read past it crashes.
func eachFenced(t *testing.T, pieces []string, check func(source []byte)) {
	if !hasAVX2 {
		t.Skip("this processor has no AVX2")
	}
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	open := memory[page : 2*page : 2*page]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 3000 {
		// With only the first few pieces, the vector code runs long without a stop.
		some, size := pieces[:1+random.IntN(len(pieces))], random.IntN(1<<(1+round%12))
		var text []byte
		for len(text) < size {
			if text = append(text, some[random.IntN(len(some))]...); random.IntN(20) == 0 {
				text = append(text, byte(random.IntN(256)))
			}
		}
		source := [][]byte{open[:size], open[page-size:]}[random.IntN(2)]
		copy(source, text)
		check(source)
	}
}

func TestVectorsUndoEscapesAsThePortableCodeDoes(t *testing.T) {
	pieces := []string{
		"plain words ", `\`, "n", `\n`, `\"`, `\\\"`, `\/`, `\'`, `\t`, `\r`, `\q`, "\x00", "é", strings.Repeat(`\`, 70),
		`\u0041`, `\u005c`, `\u2192`, `\ud83d`, `\ude00`, `\x41`, `\xff`, "u", "x", "\x1b", `\u001b`, "[0m",
	}
	eachFenced(t, pieces, func(source []byte) {
		var got, want Text
		changed := got.Unescape(source)
		hasAVX2 = false
		want.Unescape(source)
		if hasAVX2 = true; !bytes.Equal(got.Bytes, want.Bytes) {
			t.Fatalf("%q: got %q, want %q", source, got.Bytes, want.Bytes)
		}
		for offset := 0; changed && offset <= len(want.Bytes); offset++ {
			if got.Origin(offset) != want.Origin(offset) {
				t.Fatalf("%q: byte %d is from %d, want %d", source, offset, got.Origin(offset), want.Origin(offset))
			}
		}
	})
}

func TestVectorsFindTheSuspectsThatThePortableCodeFinds(t *testing.T) {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	pieces := []string{"some words, ", "0123456789", encode("six is"), encode("just twelve?"), " " + encode("\x78\x9c\xff"), "e", "+/", "\xe5"}
	suspects := 0
	eachFenced(t, pieces, func(source []byte) {
		for from := 0; from < len(source); suspects++ {
			got, want := nextSuspect(source, from), nextSuspectPortably(source, from)
			if got != want {
				t.Fatalf("%q from %d: got %d, want %d", source, from, got, want)
			}
			from = want + 1
		}
	})
	if suspects < 10_000 {
		t.Errorf("only %d suspects were compared", suspects)
	}
}

func TestVectorsFindTheWordsThatThePortableCodeFinds(t *testing.T) {
	pieces := []string{"\x00\x00\x00", "\xff\x80\x08", "a\t", "w\x00i\x00", "some text", "\x7f"}
	words := 0
	eachFenced(t, pieces, func(source []byte) {
		for from := 0; from <= len(source); words++ {
			got, want := nextWord(source, from), nextWordPortably(source, from, 0)
			if got != want {
				t.Fatalf("%q from %d: got %d, want %d", source, from, got, want)
			}
			from = want + 1
		}
	})
	if words < 10_000 {
		t.Errorf("only %d words were compared", words)
	}
}

func TestVectorsFindTheStringsThatThePortableCodeFinds(t *testing.T) {
	pieces := []string{"w\x00i\x00d\x00e\x00\t\x00\x7f\x00", "some text\t\x7f", "\x00", "\x08\x00", "\x80\x00", "a\x01"}
	eachFenced(t, pieces, func(source []byte) {
		var got, want Strings
		got.Fill(source)
		hasAVX2 = false
		want.Fill(source)
		if hasAVX2 = true; !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(got.runs, want.runs) {
			t.Fatalf("%q: got %q, want %q", source, got.Bytes, want.Bytes)
		}
	})
}
