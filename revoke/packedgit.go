package revoke

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// This file words the command that takes objects out of a git repository, with plain git and without the key's value.

var (
	objectFile = regexp.MustCompile(`(?s)^(.+)/objects/(?:pack|[0-9a-f]{2})/[^/]+$`)
	// objectName takes only the start of an id, as a whole one would be masked like a key.
	objectName = regexp.MustCompile(`^(blob|commit|tag|tree) ([0-9a-f]{16})`)
)

// repositoryOf returns the git folder that has a copy among its objects, or "", as for a bundle.
func repositoryOf(files *hostfs.FS, s placeToClear) string {
	parts := objectFile.FindStringSubmatch(s.Path)
	if parts == nil || outermost(s) != "git" {
		return ""
	}
	if _, _, err := files.Stat(parts[1] + "/HEAD"); err != nil {
		return ""
	}
	return parts[1]
}

// The parts of the script. $ids is a pattern for the objects. None of them touches a working file.
const (
	noHooks     = `export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null GIT_CONFIG_KEY_1=core.fsmonitor GIT_CONFIG_VALUE_1=false`
	dropStashes = `git update-ref -d refs/stash`
	// The export takes the replacement, which has no message, for the object.
	dropMessage = `git replace -f %[2]s $(git --no-replace-objects cat-file %[1]s %[2]s | sed "/^\$/q" | git hash-object -w -t %[1]s --stdin)`
	// An export loses signatures, so a history that does not reach the objects is left alone.
	rewriteHistory = `if git rev-list --objects --all | grep -qE "^($ids)"; then ` +
		`git fast-export --exclude="refs/replace/*" --all --no-data --signed-tags=strip --reencode=no --use-done-feature | ` +
		`sed -E "s/^M [0-7]+ ($ids)[0-9a-f]+ /D /" | git fast-import --force --quiet --done; fi`
	dropReplacement = `git replace -d %s`
	// The index of each work tree keeps its objects alive too.
	unstage = `for dir in "$1" "$1"/worktrees/*; do if [ -f "$dir/index" ]; then ` +
		`git --git-dir="$dir" ls-files -sz | sed -Ezn "s/^[0-7]+ ($ids)/0 \1/p" | git --git-dir="$dir" update-index -z --index-info; fi; done`
	prune = `git reflog expire --expire=now --all; git gc --quiet --prune=now`
)

// gitDisposal does not know what reaches the objects, since keysweep never runs git in the agent's repository. So it covers every case.
func gitDisposal(repository string, copies []placeToClear) disposal {
	var ids, before, after []string
	for _, s := range copies {
		object := objectName.FindStringSubmatch(s.Member)
		if object == nil || slices.Contains(ids, object[2]) {
			continue
		}
		if ids = append(ids, object[2]); object[1] == "commit" || object[1] == "tag" {
			before, after = append(before, fmt.Sprintf(dropMessage, object[1], object[2])), append(after, fmt.Sprintf(dropReplacement, object[2]))
		}
	}
	script := []string{`cd "$1"`, `export GIT_DIR="$1" LC_ALL=C`, noHooks, dropStashes}
	if len(ids) > 0 { // an empty pattern would match every file
		script = slices.Concat(script, []string{`ids="` + strings.Join(ids, "|") + `"`}, before, []string{rewriteHistory}, after, []string{unstage})
	}
	return disposal{
		effects: []string{
			"This removes from the git repository each version of a file, and each message, that has the key. All stashes, reflogs and unreachable objects are lost with them. Working files stay as they are.",
			"If the latest commit has the key, its file is left untracked, so first commit that file without the key.",
			"If a branch or tag reaches the key, history is rewritten: commits get new ids and lose their signatures. Remotes and other clones keep the key, and a fetch brings it back.",
			"Stop whatever uses the repository first. If a sweep still finds the key afterwards, delete the repository.",
		},
		command:   []string{"sh", "-ec", strings.Join(append(script, prune), "; "), "sh", repository},
		ownedLike: repository + "/config", repository: repository,
	}
}

// hasOneWriter reports whether at most one account besides root can choose what git runs in a repository.
// A link could lend the repository another account's config, and with it that account's name.
func hasOneWriter(files *hostfs.FS, repository string) bool {
	accounts, _ := files.Accounts() // the sweep has a gap for it
	names := []string{repository + "/config", repository + "/hooks"}
	for dir := repository; dir != "/"; dir = path.Dir(dir) {
		names = append(names, dir)
	}
	writers := map[uint32]bool{0: true}
	for _, name := range names {
		resolved, info, err := files.Stat(name)
		if resolved != name && resolved != "" {
			return false
		} else if err != nil {
			continue
		}
		const others, group, sticky = 0o002, 0o020, 0o1000
		if writers[info.UID] = true; info.Mode&(others|group) == 0 || info.Mode&sticky != 0 && len(name) < len(repository) {
			continue
		}
		for _, a := range accounts {
			if a.UID != info.UID && a.UID != 0 && files.Can(hostfs.Write, name, a.UID, a.Groups) {
				return false
			}
		}
	}
	return len(writers) <= 2
}
