package scan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/scan/internal/index"
)

// This file decides whether a file is read now, later or not at all.

// An item is a file. Of a folder, a link or an empty file, only the name is searched.
type item struct {
	from *target
	path string
	info hostfs.Info
	// usual is the path that it stands in for, if any.
	usual string
	// named is set for a file that was asked for by name, and says how to read it.
	named *places.File
}

func (it item) hasContent() bool { return it.named != nil || it.info.IsRegular() && it.info.Size > 0 }

func (it item) folder() string { return it.path[:max(strings.LastIndexByte(it.path, '/'), 1)] }

func (it item) identify() places.File {
	if it.named != nil {
		return *it.named
	}
	return places.Identify(it.path, it.usual)
}

// isLikelyConfig holds for the files that programs take their keys from, which are quick to read.
func (it item) isLikelyConfig() bool {
	file := it.identify()
	return it.info.Size <= limits.SmallFile && (it.named != nil || isConfig(file) && !slices.Contains([]string{places.Transcript, places.Log}, file.Role))
}

// keyOf names the item in the state that info describes. With the zero Info it names its place.
func (s *sweep) keyOf(it item, info hostfs.Info) index.Key {
	how := "walked"
	switch {
	case !it.hasContent():
		how, info = "name", hostfs.Info{}
	case it.named != nil:
		how = fmt.Sprintf("%#v", *it.named)
	}
	if s.pass.KnownOnly {
		how += " for known values"
	}
	return s.index.KeyOf(info, it.from.view.id, it.path, it.usual, how)
}

// recall returns what the index says of an item, or the zero Entry.
func (s *sweep) recall(it item, key index.Key) index.Entry {
	entry := s.index.Get(key, it.info.Size)
	if !entry.Has(index.Met) && it.hasContent() && s.mapped.Has(it.info.ID) {
		return index.Entry{}
	}
	return entry
}

// examineNamed is for a file that was named, unless a walk has read it in the same way.
func (s *sweep) examineNamed(t target, name string, info hostfs.Info) error {
	usual := ""
	if t.Usual != "" {
		usual = path.Join("/", t.Usual)
	}
	file := places.Identify(name, usual)
	// A pointer knows how its file is read better than the file's name does.
	if file.Path == "" && t.Bare != "" {
		file.Bare, file.Sample = t.Bare, false
	}
	if file.Path == "" && t.Format != "" && formats.Detect(file.Name, nil) == "" {
		file.Format = t.Format
	}
	file.Sample = file.Sample && t.Format == ""
	file.Loaded = t.Format != "" && info.Size > limits.ShellLine
	visit := fileVisit{info.ID, file.Place}
	_, folder, err := t.view.Stat(path.Dir(name))
	walked := s.course.walkedWhole(folder.ID)
	readAlready := s.course.visited[visit] && t.origin != given || err == nil && walked && t.view == s.host && file == places.Identify(name, "")
	if readAlready || folder.ID == s.stateDir && t.origin != given {
		return nil
	}
	s.course.visited[visit] = true
	return s.examine(item{from: &t, path: name, info: info, named: &file}, nil)
}

// examine has an item searched, unless that would find nothing new. dir is its folder, or nil to open it by its path.
func (s *sweep) examine(it item, dir *hostfs.File) error {
	if !it.hasContent() && len(path.Base(it.path)) < classify.ShortestUnguessable {
		return nil
	}
	key := s.keyOf(it, it.info)
	before := s.recall(it, key)
	switch passed := s.pass.passesOver(before, it.info.Changed); {
	case before.Has(index.Met) && (passed || s.pass.discovers()):
	case passed:
		s.takeOnTrust(it, key, before)
	case s.pass.configsOnly && it.hasContent() && !it.isLikelyConfig():
		s.waiting.add(it)
	default:
		return s.read(it, dir, key, before)
	}
	return nil
}

// takeOnTrust counts an unchanged item as an earlier sweep saw it.
func (s *sweep) takeOnTrust(it item, key index.Key, entry index.Entry) {
	entry.Flags |= index.Unchanged
	s.index.Put(key, entry)
	if s.pass.discovers() {
		s.searched[entry.Search].addUnlisted(it)
	}
	if s.skipPrograms(it, entry); !it.hasContent() || entry.Has(index.Program) {
		return
	}
	if s.tally.countUnchanged(it.info.Stored); it.info.Size >= extract.ChunkSize {
		s.index.Parts(s.keyOf(it, hostfs.Info{})) // kept for when it grows
	}
}

func (s *sweep) skipPrograms(it item, entry index.Entry) {
	if entry.Has(index.Program|index.HasProgram) && s.pass.discovers() {
		s.tally.skip(places.Programs, it.path)
	}
}
