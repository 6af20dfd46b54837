package agents

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// findStoppedBots looks for the dotenv files of Slack bots in the folders where a bot is usually put.
func (s *search) findStoppedBots(homes []hostfs.Account) {
	isHome := map[string]bool{}
	for _, account := range homes {
		isHome[account.Home] = true
	}
	for _, account := range homes {
		for _, dir := range s.dotenvFolders(account.Home, isHome, limits.BotFolders) {
			s.addStoppedBot(account, dir)
		}
	}
	for _, top := range []string{"/opt", "/srv"} {
		for _, dir := range s.dotenvFolders(top, isHome, limits.BotFolders) {
			s.addStoppedBot(s.ownerOfBot(dir), dir)
		}
	}
}

// ownerOfBot is the folder's owner. Only in a folder of root's does the file's count, as another could link to any.
func (s *search) ownerOfBot(dir string) hostfs.Account {
	_, info, err := s.FS.Stat(dir)
	if err != nil {
		return hostfs.AccountWithID(s.Accounts, UnknownUID)
	}
	if _, dotenv, err := s.FS.Stat(path.Join(dir, ".env")); err == nil && info.UID == 0 {
		info = dotenv
	}
	return hostfs.AccountWithID(s.Accounts, info.UID)
}

func (s *search) addStoppedBot(account hostfs.Account, dir string) {
	l := &launch{reader: s.readerFor(account), dir: dir, env: map[string]string{}}
	dotenvs := l.loadDotenvs()
	if !l.isBot() {
		return
	}
	// Compose hands the file to a container, whose account and paths are others: the token tells.
	hasToken := func(p *procs.Process) bool { return l.env[botToken] != "" && p.Getenv(botToken) == l.env[botToken] }
	if s.join(dotenvs, func(r *record) bool {
		return slices.ContainsFunc(dotenvs, r.shownBy) || r.Container != "" && slices.ContainsFunc(r.processes, hasToken)
	}) || s.join(dotenvs, func(r *record) bool {
		return r.Runtime == runtimes.SlackBot.Name && r.Container == "" && (r.UID == account.UID || r.Dir == dir)
	}) {
		return
	}
	r := s.record(runtimes.SlackBot, account, "", "")
	r.Dir, r.signs = dir, dotenvs
}

// dotenvFolders returns the folders with a dotenv file, down to limits.BotDepth under top. It follows no
// link, and enters no hidden folder: those are tools' own, as ~/.openclaw is.
func (s *search) dotenvFolders(top string, isHome map[string]bool, most int) (found []string) {
	r := s.readerFor(hostfs.Account{})
	var visit func(dir *hostfs.File, name string, depth int)
	visit = func(dir *hostfs.File, name string, depth int) {
		if slices.ContainsFunc(strings.Fields(dotenvNames), dir.Has) {
			found = append(found, name)
		}
		if depth == limits.BotDepth {
			return
		}
		// Only what has a dotenv file counts against the limit, so that a folder of data is no gap.
		r.failed(name, dir.List(func(entry string) bool {
			if entry[0] == '.' || entry == "node_modules" {
				return true
			}
			full := path.Join(name, entry)
			if isHome[full] || s.RemoteMounts[path.Join(dir.Path, entry)] {
				return true
			}
			if info, err := dir.Lstat(entry); !r.failed(name, err) && info.IsDir() {
				if inner, err := dir.OpenEntry(entry, info); !r.failed(full, err) {
					visit(inner, full, depth+1)
					inner.Close()
				}
			}
			return len(found) <= most && s.ctx.Err() == nil
		}))
	}
	if s.RemoteMounts[top] && !isHome[top] {
		return nil
	}
	if dir, err := s.FS.Open(top); !r.failed(top, err) {
		defer dir.Close()
		visit(dir, top, 0)
	}
	if len(found) > most {
		s.gap(top, gapcode.Limit, "too many folders with a dotenv file to search for bots")
	}
	slices.Sort(found)
	return found
}
