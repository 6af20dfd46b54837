package extract

import (
	"os"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
)

// This file turns a path as it is written into a Pointer's.

// maxVariable keeps a path of many variables from growing without bound.
const maxVariable = 1024

func (r *entryReader) point(pointer Pointer, written string) {
	if pointer.Path = r.expand(written); isUsablePath(pointer.Path) && !r.file.Sample {
		r.result.point(pointer)
		r.noteAfterCD(pointer)
	}
}

func isUsablePath(name string) bool {
	return name != "" && len(name) <= limits.PathSize && !strings.ContainsAny(name, "$\n") && !strings.Contains(name, "://")
}

func (r *Result) point(pointer Pointer) {
	switch {
	case r.pointed[pointer]:
	case len(r.Pointers) == limits.Pointers:
		r.cut(tooManyPointers)
	case r.pointed == nil:
		r.pointed = map[Pointer]bool{}
		fallthrough
	default:
		r.pointed[pointer], r.Pointers = true, append(r.Pointers, pointer)
	}
}

// expand fills in the variables that are known, and leaves a "$" for the others.
func (r *entryReader) expand(written string) string {
	// At the start of a path, a substitution is nearly always the script's own folder.
	for _, prefix := range []struct{ written, meant string }{
		{formats.Substituted, "."}, {"%(here)s", "."}, {"${workspaceFolder}", ".."}, {"%h", "~"}, {"%S", "/var/lib"}, {"%E", "/etc"}, {"%t", "/run"},
	} {
		if rest, ok := strings.CutPrefix(written, prefix.written); ok {
			written = prefix.meant + rest
		}
	}
	return os.Expand(strings.ReplaceAll(written, "%i", "*"), func(name string) string {
		name, fallback, _ := strings.Cut(name, ":-")
		switch value := r.variables[name]; {
		case value != "" && len(value) <= maxVariable:
			return value
		case name == "HOME":
			return "~"
		case fallback != "":
			return strings.Replace(fallback, "$HOME", "~", 1)
		}
		return "$"
	})
}
