package scan

import (
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A folder is read again only if it has turned out to stand in for a tool's usual one.
type folderVisit struct {
	hostfs.ID
	moved, whole bool
}

func (p *pass) walkedWhole(folder hostfs.ID) bool {
	_, walked := p.depths[folderVisit{ID: folder, whole: true}]
	return walked
}

type fileVisit struct {
	hostfs.ID
	places.Place
}

// A walk reads the tree under one target.
type walk struct {
	*sweep
	target
	top string
	// extras counts the files of a working folder that are no configs.
	extras *int
}

func (s *sweep) walkFrom(t target, dir *hostfs.File) {
	w := walk{s, t, dir.Path, new(int)}
	depth := limits.FolderDepth
	if t.Extent == extract.Workdir {
		if depth = limits.WorkdirDepth; places.IsSystemTree(dir.Path) {
			depth = 0
		}
	} else if !s.pass.walkedWhole(dir.ID) && s.pass.first() && t.view == s.host {
		s.tally.walked(dir.Path)
	}
	if t.origin == linkedTo || t.origin == revisited {
		w.enterUnlessSkipped(dir, nil, depth)
	} else {
		w.folder(dir, depth)
	}
}

// folder reads dir, and depth levels below it, and closes it.
func (w walk) folder(dir *hostfs.File, depth int) {
	defer dir.Close()
	if dir.ID == w.stateDir {
		w.skip(skippedState, dir.Path)
		return
	}
	readWhole := w.pass.walkedWhole(dir.ID)
	visit := folderVisit{dir.ID, w.Usual != "" && readWhole, w.Extent == extract.Tree}
	depthBefore, readBefore := w.pass.depths[visit]
	if readWhole && !visit.moved || readBefore && (visit.whole || depthBefore >= depth) {
		return
	}
	if w.pass.depths[visit] = depth; w.ctx.Err() != nil && !places.IsSystemTree(dir.Path) {
		w.noteUnread(w.target, dir.Path)
		return
	}
	w.walking.Store(&dir.Path)
	w.visited(w.target, dir.Path, true)
	w.searchName(w.view, dir.Path, dir.Info)
	// A log that is rotated or compressed meanwhile would slip between its old name and its new one.
	met, changed := map[hostfs.ID]bool{}, dir.ChangeTime()
	err := w.list(dir, depth, readWhole, met, false)
	if err == nil && dir.ChangeTime() != changed && dir.Rewind() == nil {
		err = w.list(dir, depth, readWhole, met, true)
	}
	w.failedAt(w.target, dir.Path, err)
}

// list reads the entries of dir, and notes them in met. When it lists them again, it reads only the others.
func (w walk) list(dir *hostfs.File, depth int, readBefore bool, met map[hostfs.ID]bool, again bool) error {
	return dir.List(func(name string) bool {
		if w.ctx.Err() != nil && !places.IsSystemTree(dir.Path) {
			w.noteUnread(w.target, dir.Path)
			return false
		}
		switch full := path.Join(dir.Path, name); {
		case w.isSkipped(w.view, full):
		case w.view == w.host && w.remoteMounts[full]:
			w.passRemote(full)
		default:
			info, err := dir.Lstat(name)
			if err == nil && (!again || !met[info.ID]) && (w.view == w.host || !slices.Contains(w.skipped, info.ID)) {
				err = w.entry(dir, name, info, depth, readBefore)
				met[info.ID] = err == nil
			}
			w.failedAt(w.target, full, err)
		}
		return true
	})
}

func (w walk) entry(dir *hostfs.File, name string, info hostfs.Info, depth int, readBefore bool) (err error) {
	switch full := path.Join(dir.Path, name); {
	case info.IsLink():
		switch {
		case !w.pass.first(), w.origin == installedCode:
		case w.Extent == extract.Tree || isConfig(w.identify(full)):
			w.searchName(w.view, full, info)
			w.link(full)
		}
	case info.IsDir():
		err = w.subfolder(dir, name, info, depth)
	case !info.IsRegular():
		if !readBefore {
			w.skip(skippedSpecial, full)
		}
	default:
		file := w.identify(full)
		if readBefore && file.Place == places.Identify(full, "").Place {
			return nil
		}
		if w.Extent == extract.Workdir && !isConfig(file) && !w.takesExtra(full, info) {
			return nil
		}
		if info.Shared { // its folder learns nothing of a write through another name
			w.visited(w.target, full, false)
		}
		if w.searchName(w.view, full, info); info.Size == 0 {
			return nil
		}
		var opened *hostfs.File
		if opened, err = dir.OpenEntry(name, info); err == nil {
			w.readFile(w.target, opened, file)
		}
	}
	return err
}

// link puts a link off until the walk is over, so that a file is reported at its own path.
func (w walk) link(name string) {
	linked := treeAt(w.view, name, linkedTo, claim{from: fileKey{w.view.id, name}})
	if w.origin == wholeDisk || w.origin == serverData {
		return // its target is on a local disk, and read there, or is out of scope
	}
	if linked.Usual = w.usualPath(name); w.Extent == extract.Workdir {
		linked.Extent = extract.OneFile
	}
	w.tally.queue(linked)
}

func (w walk) usualPath(name string) string {
	if w.Usual == "" {
		return ""
	}
	return path.Join("/", w.Usual, name[len(w.top):])
}

func (w walk) identify(name string) places.File { return places.Identify(name, w.usualPath(name)) }

func (w walk) subfolder(parent *hostfs.File, name string, info hostfs.Info, depth int) error {
	if depth == 0 {
		if w.Extent == extract.Tree {
			return gapcode.Errorf(gapcode.Limit, "more than %d folders deep", limits.FolderDepth)
		}
		return nil
	}
	if len(parent.Path)+len(name) > limits.PathSize {
		return gapcode.Errorf(gapcode.Limit, "a path of more than %d bytes", limits.PathSize)
	}
	dir, err := parent.OpenEntry(name, info)
	if err == nil && !dir.IsDir() { // it was swapped for a file
		w.readFile(w.target, dir, w.identify(dir.Path))
	} else if err == nil {
		w.enterUnlessSkipped(dir, parent, depth-1)
	}
	return err
}

// enterUnlessSkipped decides on a folder that nobody asked for by name. parent is nil behind a link.
func (w walk) enterUnlessSkipped(dir, parent *hostfs.File, depth int) {
	what := places.SkippedDir(dir.Path, dir.Has, func(name string) bool { return parent != nil && parent.Has(name) })
	if w.origin == installedCode || w.origin == serverData && what != places.InstalledCode { // all of it has been decided on
		what = ""
	}
	medium := hostfs.Disk
	if !w.pass.walkedWhole(dir.ID) && (parent == nil || parent.Device != dir.Device) {
		medium = dir.Medium()
	}
	switch {
	case w.view == w.host && w.isProcFolder(dir.Path):
	case w.origin >= wholeDisk && places.OfDistribution(dir.Path, w.what == places.ImageLayers):
		w.skip(skippedDistribution, dir.Path)
	case medium == hostfs.Network:
		w.passRemote(dir.Path)
	case medium == hostfs.Image && parent != nil:
		w.skip(skippedImage, dir.Path)
	case what != "":
		w.putOffFolder(what, dir.Path)
	default:
		w.folder(dir, depth)
		return
	}
	_ = dir.Close()
}

// isProcFolder is for the one of a Root, whose plain files have been read as processes.
func (w walk) isProcFolder(name string) bool {
	return name == "/proc" && w.live.table != nil && w.live.dir != "/proc"
}

// passRemote makes a gap of a mount that is not entered, as a read there can hang or fetch without end.
func (w walk) passRemote(name string) {
	if !w.tally.wasWalked(name) {
		w.tally.gap(Gap{Path: name, PID: w.view.holder.PID, Code: gapcode.NetworkMount, Reason: "a network or FUSE mount, which is read only when it is a home or a given path"})
	}
}
