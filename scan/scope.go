package scan

import (
	"maps"
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
)

// This file decides what is read besides the usual places, and for what.

// restOfTheDisk has the machine's own tree before any container's, which may have the same files.
func (s *sweep) restOfTheDisk() []target {
	if s.LikelyPlacesOnly {
		return nil
	}
	targets := []target{treeAt(s.host, "/", wholeDisk, claim{})}
	for _, id := range slices.Sorted(maps.Keys(s.views)) {
		for _, top := range append([]string{"/"}, s.views[id].ownMounts...) {
			targets = append(targets, treeAt(s.views[id], top, wholeDisk, claim{}))
		}
	}
	return targets
}

// isSkipped reports whether the inventory has a path left out. One that was asked for by name is read all the same.
func (s *sweep) isSkipped(v *view, name string) bool {
	return v == s.host && slices.ContainsFunc(s.Skip, func(skip string) bool {
		return places.Within(name, skip) && !slices.ContainsFunc(s.Paths, func(given string) bool { return places.Within(given, skip) })
	})
}

// isSkippedInView goes by the folders above name, as a container may have a skipped one under any path.
func (s *sweep) isSkippedInView(v *view, name string) bool {
	for ; v != s.host && len(s.skipped) > 0 && name != "/"; name = path.Dir(name) {
		if _, info, err := v.Stat(name); err == nil && slices.Contains(s.skipped, info.ID) {
			return true
		}
	}
	return false
}

// putOffFolder notes a folder of installed code or of a server's data. A quick look leaves those to the next full sweep.
func (w walk) putOffFolder(what, dir string) {
	if !w.course.isFirst() || w.Changes != nil || w.LikelyPlacesOnly {
		return
	}
	why := serverData
	if what == places.InstalledCode {
		why = installedCode
	}
	later := treeAt(w.view, dir, why, claim{})
	later.what = what
	w.putOff = append(w.putOff, later)
}

// visitWhatWasPutOff reads the servers' data that an agent can read, and in a deep sweep
// everything. It returns the installed code that is left to search for known values.
func (s *sweep) visitWhatWasPutOff(agents map[string]hostfs.Account) (installed []target) {
	decided := map[target]bool{}
	for len(s.putOff) > 0 {
		var now []target
		for _, t := range s.putOff {
			switch {
			case decided[t]:
			case s.Deep, t.origin == serverData && len(t.view.whoCanEnter(t.Path, agents)) > 0:
				now = append(now, t)
			case t.origin == installedCode:
				installed = append(installed, t)
				s.skip(skippedDiscovery, t.Path)
			default:
				s.skip(t.what+" that no agent can read", t.Path)
			}
			decided[t] = true
		}
		s.putOff = nil
		s.visitAndFollow(now)
	}
	return installed
}

// whoCanEnter counts a folder that cannot be listed too, since the names in it may be known.
func (v *view) whoCanEnter(name string, accounts map[string]hostfs.Account) (names []string) {
	for user, account := range accounts {
		if v.Can(hostfs.Read|hostfs.Execute, name, account.UID, account.Groups) {
			names = append(names, user)
		}
	}
	return distinct(names)
}
