package extract

import (
	"path"

	"github.com/keysweep/keysweep/internal/limits"
)

// This file reads a relative path from the folders that its source works in.

type pointerInFolder struct {
	Pointer
	folder string
}

func (p pointerInFolder) joined() (Pointer, bool) {
	p.Path = path.Join(p.folder, p.Path)
	return p.Pointer, isUsablePath(p.Path)
}

func (p Pointer) dependsOnFolder() bool {
	return !path.IsAbs(p.Path) && p.Path[0] != '~' && p.Reach != Workdir
}

func (r *reading) changeTo(folder string) {
	if r.latestFolder = ""; isUsablePath(folder) {
		r.latestFolder = folder
	}
}

// noteAfterCD has a limit of its own, so that these pointers crowd out none that is written in full.
func (r *reading) noteAfterCD(pointer Pointer) {
	switch here := (pointerInFolder{pointer, r.latestFolder}); {
	case here.folder == "" || !pointer.dependsOnFolder() || r.seenAfterCD[here]:
	case len(r.afterCD) == limits.Pointers:
		r.haul.cut(tooManyPointers)
	case r.seenAfterCD == nil:
		r.seenAfterCD = map[pointerInFolder]bool{}
		fallthrough
	default:
		r.seenAfterCD[here], r.afterCD = true, append(r.afterCD, here)
	}
}

// pointFromFolders tries each relative path from the folder of the cd before it. As a function or a
// unit's setting may come before its folder, it also tries all of them from the first few.
func (r *reading) pointFromFolders() {
	pointers := r.haul.Pointers
	for _, pointer := range pointers {
		if pointer.Reach == Workdir && r.launches {
			r.folders = append(r.folders, pointer.Path)
		}
	}
	for _, folder := range r.folders[:min(len(r.folders), limits.ScriptFolders)] {
		for _, pointer := range pointers {
			if joined, ok := (pointerInFolder{pointer, folder}).joined(); ok && pointer.dependsOnFolder() {
				r.haul.point(joined)
			}
		}
	}
	for _, pointer := range r.afterCD {
		if joined, ok := pointer.joined(); ok && !r.haul.pointed[joined] {
			r.haul.Pointers = append(r.haul.Pointers, joined)
		}
	}
}
