package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
)

// A view is a file tree: the machine's, or that of a process with other mounts.
type view struct {
	*hostfs.FS
	// id is empty for the machine's.
	id string
	// holder describes a process that sees it.
	holder Sighting
	// ownMounts are those that the machine's own tree does not have.
	ownMounts []string
}

func (v *view) fromOutside(name string) string {
	if v.id == "" {
		return name
	}
	return procs.PathThrough(v.holder.PID, name)
}

// changedTargets is what a quick look reads.
func (s *sweep) changedTargets() (targets []target) {
	views := map[int]*view{0: s.host}
	for _, changed := range s.Changes.Paths {
		pid, name := procs.SplitPath(changed)
		if _, tried := views[pid]; !tried && s.live.table != nil && s.live.table.ByPID[pid] != nil {
			p := s.live.table.ByPID[pid]
			procs.Inspect(s.ctx, s.live.dir, s.live.viewsFrom, p)
			views[pid] = s.viewOf(p, s.about(p))
		}
		if views[pid] != nil {
			targets = append(targets, target{Pointer: extract.Pointer{Path: name, Extent: extract.Tree}, view: views[pid], origin: revisited})
		}
	}
	return targets
}

// viewOf returns the file tree as p sees it. A new one has its usual places and its own mounts queued.
func (s *sweep) viewOf(p *procs.Process, about Sighting) *view {
	if p.View == nil {
		return s.host
	}
	if known := s.views[p.View.ID]; known != nil {
		return known
	}
	root, err := hostfs.New(p.View.Root)
	if s.tally.failed(Gap{PID: p.PID, Path: "/"}, err); err != nil {
		return nil
	}
	v := &view{FS: root, id: p.View.ID, holder: about}
	if s.views[v.id] = v; s.Changes != nil {
		return v
	}
	for _, glob := range places.Roots() {
		s.tally.queue(treeAt(v, glob, usualPlace, claim{}))
	}
	for _, usual := range []string{"/app", "/workspace", "/usr/src/app"} {
		s.tally.queue(target{Pointer: extract.Pointer{Path: usual, Extent: extract.Workdir}, view: v, origin: pointedAt})
	}
	for _, mount := range p.View.Mounts {
		if reach, own := s.ownMount(v, mount); own {
			v.ownMounts = append(v.ownMounts, mount)
			s.tally.queue(target{Pointer: extract.Pointer{Path: mount, Extent: reach}, view: v, origin: pointedAt})
		}
	}
	return v
}

// ownMount reports whether only the view has this mount. One in memory or in a
// usual place is read whole; of a volume, only the config files are read this early.
func (s *sweep) ownMount(v *view, mount string) (extract.Extent, bool) {
	if places.InSystem(mount) {
		return 0, false
	}
	opened, err := v.Open(mount)
	if err != nil {
		return 0, false
	}
	defer opened.Close()
	if _, onHost, err := s.host.Stat(s.pathOnHost(v, mount)); err == nil && onHost.ID == opened.ID {
		return 0, false
	}
	if opened.Medium() == hostfs.Memory || slices.ContainsFunc(places.Roots(), func(root string) bool { return places.Within(mount, root) }) {
		return extract.Tree, true
	}
	return extract.Workdir, true
}

// pathOnHost takes "/host" off the front of a path, in a container that has the
// machine's root mounted there, as those that monitor a node do.
func (s *sweep) pathOnHost(v *view, name string) string {
	_, root, err := s.host.Stat("/")
	for top := name; err == nil && path.IsAbs(top) && top != "/"; top = path.Dir(top) {
		if _, info, err := v.Stat(top); err == nil && info.ID == root.ID {
			return path.Join("/", strings.TrimPrefix(name, top))
		}
	}
	return name
}

func (s *sweep) closeViews() {
	s.busy.Wait()
	for _, v := range s.views {
		_ = v.Close()
	}
	_ = s.host.Close()
}
