package scan

import (
	"cmp"
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// readTarget reads a file that was named, unless a walk has read it in the same way.
func (s *sweep) readTarget(t target, opened *hostfs.File) {
	usual := ""
	if t.Usual != "" {
		usual = path.Join("/", t.Usual)
	}
	file := places.Identify(opened.Path, usual)
	// A pointer knows how its file is read better than the file's name does.
	if file.Path == "" && t.Bare != "" {
		file.Bare, file.Sample = t.Bare, false
	}
	if file.Path == "" && t.Format != "" && formats.Detect(file.Name, nil) == "" {
		file.Format = t.Format
	}
	file.Sample = file.Sample && t.Format == ""
	file.Loaded = t.Format != "" && opened.Size > limits.ShellLine
	visit := fileVisit{opened.ID, file.Place}
	_, folder, err := t.view.Stat(path.Dir(opened.Path))
	walked := s.pass.walkedWhole(folder.ID)
	readAlready := s.pass.visited[visit] && t.origin != given || err == nil && walked && t.view == s.host && file == places.Identify(opened.Path, "")
	if readAlready || folder.ID == s.stateDir && t.origin != given {
		_ = opened.Close()
		return
	}
	s.pass.visited[visit] = true
	s.searchName(t.view, opened.Path, opened.Info)
	s.readFile(t, opened, file)
}

// searchName finds a token that has become a file's name, as a stray ">" makes it.
func (s *sweep) searchName(v *view, name string, info hostfs.Info) {
	const shortestToken = 20
	base := path.Base(name)
	if len(base) < classify.ShortestUnguessable || len(base) < shortestToken && s.pass.first() {
		return
	}
	find := s.rules.Find
	if !s.pass.first() {
		find = s.pass.Known.Find
	}
	extracted := &extract.Result{}
	for _, m := range find([]byte(base)) {
		extracted.Add(m.Value, m.Kind, extract.Location{Field: "(file name)"})
	}
	s.keepFile(v, name, info, places.File{}, extracted, false)
}

// readFile hands a file to a worker, which closes it.
func (s *sweep) readFile(t target, opened *hostfs.File, file places.File) {
	v := t.view
	where := Gap{Path: opened.Path, PID: v.holder.PID}
	if s.ctx.Err() != nil {
		s.noteUnread(t, opened.Path)
		_ = opened.Close()
		return
	}
	s.spawn(where, func() {
		defer opened.Close()
		extracted, err := s.contents(v, opened, &file)
		if s.ctx.Err() != nil {
			s.noteUnread(t, opened.Path)
		}
		// Libraries keep damaged and locked archives, and bombs, for their tests.
		if t.origin != installedCode || slices.Contains([]string{gapcode.Unreadable, gapcode.InternalError}, gapcode.Of(err)) {
			s.tally.failed(where, err)
		}
		if extracted == nil {
			return
		}
		if s.keepFile(v, opened.Path, opened.Info, file, extracted, t.origin >= wholeDisk); s.pass.first() {
			s.tally.addClues(&extracted.Clues)
			s.followFile(v, opened, file, extracted)
		}
	})
}

func (s *sweep) followFile(v *view, opened *hostfs.File, file places.File, extracted *extract.Result) {
	key := fileKey{v.id, opened.Path}
	owners := launcherOwners(file, extracted.Users, s.userName)
	for _, owner := range owners {
		s.tally.claim(key, owner)
	}
	if file.Format == formats.Unit && v == s.host {
		s.tally.noteUnit(key)
	}
	if len(extracted.Pointers) == 0 {
		return
	}
	from := base{view: v, folder: path.Dir(opened.Path), owner: claim{from: key}}
	for _, account := range s.accounts {
		inHome := !places.IsSharedFolder(account.Home) && places.Within(opened.Path, account.Home)
		if inHome || len(owners) > 0 && owners[0].user == account.Name {
			from.home = account.Home
			break
		}
		if account.UID == opened.UID {
			from.home = cmp.Or(from.home, account.Home)
		}
	}
	s.follow(from, extracted.Pointers)
}

// keepFile records what a file holds.
func (s *sweep) keepFile(v *view, name string, info hostfs.Info, file places.File, extracted *extract.Result, unlikely bool) {
	if len(extracted.Values) == 0 && extracted.Cuts() == 0 {
		return
	}
	h := s.fileHolder(v, name, info, file)
	h.unlikely = unlikely
	s.tally.keep(h, extracted)
}

func (s *sweep) fileHolder(v *view, name string, info hostfs.Info, file places.File) holder {
	if v != s.host {
		if _, onHost, err := s.host.Stat(name); err == nil && onHost.ID == info.ID {
			v = s.host
		}
	}
	h := holder{Sighting: v.holder, key: fileKey{v.id, name}, file: info.ID}
	h.Source, h.Path, h.Tool, h.Role, h.Format = SourceFile, name, file.Tool, file.Role, string(file.Format)
	h.User = cmp.Or(h.User, s.userName(info.UID))
	switch {
	case h.Role == places.Login:
		h.Source = SourceLogin
	case h.Role == places.Cache:
		h.Source = SourceCache
	case h.Role == "" && (file.Format != "" || file.Bare != ""):
		h.Role = places.Config
	case h.Role == "":
		h.Role = places.Other
	}
	return h
}
