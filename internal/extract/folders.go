package extract

import (
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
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
	return !path.IsAbs(p.Path) && p.Path[0] != '~' && p.Extent != Workdir
}

func (r *entryReader) changeTo(folder string) {
	if r.latestFolder = ""; isUsablePath(folder) {
		r.latestFolder = folder
	}
}

// noteAfterCD has a limit of its own, so that these pointers crowd out none that is written in full.
func (r *entryReader) noteAfterCD(pointer Pointer) {
	switch here := (pointerInFolder{pointer, r.latestFolder}); {
	case here.folder == "" || !pointer.dependsOnFolder() || r.seenAfterCD[here]:
	case len(r.afterCD) == limits.Pointers:
		r.result.cut(tooManyPointers)
	case r.seenAfterCD == nil:
		r.seenAfterCD = map[pointerInFolder]bool{}
		fallthrough
	default:
		r.seenAfterCD[here], r.afterCD = true, append(r.afterCD, here)
	}
}

// pointFromFolders tries each relative path from the folder of the cd before it. As a function or a
// unit's setting may come before its folder, it also tries them from all the others.
func (r *entryReader) pointFromFolders() {
	var relative []Pointer
	inJob := map[Pointer]bool{} // a job's folder is its own
	if r.file.Format == formats.Crontab || r.file.Format == formats.CronDir {
		for _, here := range r.afterCD {
			inJob[here.Pointer] = true
		}
	}
	for _, pointer := range r.result.Pointers {
		if pointer.Extent == Workdir && r.launches {
			r.addFolder(pointer.Path)
		} else if pointer.dependsOnFolder() && !inJob[pointer] {
			relative = append(relative, pointer)
		}
	}
	pairs, room := r.afterCD, limits.PathsInFolders
	for _, folder := range r.folders {
		for _, pointer := range relative {
			if room -= len(folder) + len(pointer.Path); room < 0 || len(pairs) >= limits.PointersInFolders {
				r.result.cut(tooManyFolders)
				break
			}
			pairs = append(pairs, pointerInFolder{pointer, folder})
		}
	}
	for _, pair := range pairs {
		if joined, ok := pair.joined(); ok && !r.result.pointed[joined] {
			r.result.pointed[joined], r.result.Pointers = true, append(r.result.Pointers, joined)
		}
	}
}

func (r *entryReader) addFolder(folder string) {
	switch {
	case folder == "" || slices.Contains(r.folders, folder):
	case len(r.folders) == limits.Pointers:
		r.result.cut(tooManyFolders)
	default:
		r.folders = append(r.folders, folder)
	}
}
