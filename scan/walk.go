package scan

import (
	"path"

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
	w.pass.depths[visit] = depth
	w.visited(w.view, dir.Path, true)
	w.searchName(w.view, dir.Path, dir.Info)
	err := dir.List(func(name string) bool {
		w.entry(dir, name, depth, readWhole)
		return w.ctx.Err() == nil
	})
	w.failedAt(w.target, dir.Path, err)
}

func (w walk) entry(dir *hostfs.File, name string, depth int, readBefore bool) {
	full := path.Join(dir.Path, name)
	if w.view == w.host && w.remoteMounts[full] {
		w.passRemote(full)
		return
	}
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
	case info.IsLink():
		switch {
		case !w.pass.first():
		case w.Extent == extract.Tree || isConfig(w.identify(full)):
			w.searchName(w.view, full, info)
			w.link(full)
		default:
			w.leaveOut(dir, false)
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
			return
		}
		if w.Extent == extract.Workdir && !isConfig(file) && !w.takesExtra(dir, full, info) {
			return
		}
		if info.Shared { // its folder learns nothing of a write through another name
			w.visited(w.view, full, false)
		}
		if w.searchName(w.view, full, info); info.Size == 0 {
			return
		}
		var opened *hostfs.File
		if opened, err = dir.OpenEntry(name, info); err == nil {
			w.readFile(w.target, opened, file)
		}
	}
	w.failedAt(w.target, full, err)
}

// link puts a link off until the walk is over, so that a file is reported at its own path.
func (w walk) link(name string) {
	linked := treeAt(w.view, name, linkedTo, claim{from: fileKey{w.view.id, name}})
	if w.origin == wholeDisk {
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
		w.leaveOut(parent, true)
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
	if w.Deep {
		what = ""
	}
	if w.origin == wholeDisk && places.OfDistribution(dir.Path) {
		what = skippedDistribution
	}
	medium := hostfs.Disk
	if !w.pass.walkedWhole(dir.ID) && (parent == nil || parent.Device != dir.Device) {
		medium = dir.Medium()
	}
	switch {
	case medium == hostfs.Network:
		w.passRemote(dir.Path)
	case medium == hostfs.Image && parent != nil:
		w.skip(places.ImageLayers, dir.Path)
	case what != "":
		w.skip(what, dir.Path)
	default:
		w.folder(dir, depth)
		return
	}
	_ = dir.Close()
}

// passRemote notes a mount that is not entered. Within the usual places that is a gap; a local disk does not include it.
func (w walk) passRemote(name string) {
	switch {
	case w.tally.wasWalked(name):
	case w.origin == wholeDisk:
		w.skip(skippedRemote, name)
	default:
		w.tally.gap(Gap{Path: name, PID: w.view.holder.PID, Code: gapcode.NetworkMount, Reason: "a network or FUSE mount, which is read only when it is a home or a given path"})
	}
}
