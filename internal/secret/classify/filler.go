package classify

import (
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"sync"
)

// This file knows what keysweep leaves in the place of a key.

const (
	fillerMark = "keysweep_removed_"
	// FillerSize is the length of the shortest filler. Its random part has over 70 bits.
	FillerSize = 32
	// FillerPattern matches filler.
	FillerPattern = fillerMark + `[a-z2-7]{15,}`
)

// NewFiller returns text of at least FillerSize bytes that nobody can guess, in case a server takes it for its password.
func NewFiller(size int) string {
	for {
		filler := fillerMark
		for len(filler) < size {
			filler += strings.ToLower(rand.Text())
		}
		// The rules have to see it as they saw the key, or they would list what is round it.
		if filler = filler[:size]; IsUnguessable(filler) && !IsPlaceholder(filler) {
			return filler
		}
	}
}

// IsFiller reports whether value is what NewFiller returns.
func IsFiller(value string) bool {
	rest, marked := strings.CutPrefix(value, fillerMark)
	return marked && len(value) >= FillerSize && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// marks are filler and a blank as they are, and as base64 has them at each offset.
var marks = sync.OnceValue(func() []string {
	all := []string{fillerMark}
	for _, mark := range []string{fillerMark, BlankMark} {
		for skipped := range 3 {
			all = append(all, base64.StdEncoding.EncodeToString([]byte(mark[skipped:][:(len(mark)-skipped)/3*3])))
		}
	}
	return all
})

// HasFiller reports whether keysweep has replaced a part of value.
func HasFiller(value string) bool {
	return slices.ContainsFunc(marks(), func(mark string) bool { return strings.Contains(value, mark) })
}

// Blank returns what overwrites a key in a record, which no program takes its settings from.
func Blank(size int) string {
	if size == len("xxxx") { // the one length that the rules take for a password
		return "xxx_"
	}
	return strings.Repeat("x", size)
}

// BlankMark is enough of a blank to tell it from other text.
const BlankMark = "xxxxxxxx"
