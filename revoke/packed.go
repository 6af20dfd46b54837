package revoke

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
)

// This file plans the steps by hand for packed copies: those in archives, git's objects and the journal.

// A disposal is the way to get rid of the copies in one archive, repository or journal.
type disposal struct {
	// effects say what the command does, and what else is lost.
	effects []string
	command []string
	// ownedLike is the file or folder whose owner runs the command.
	ownedLike string
	// repository is set for a command that runs git there.
	repository string
}

// takePacked splits off each place in a file that has a packed copy, lest an overwrite of its plain bytes reach that copy too.
func takePacked(toClear []placeToClear) (packed, plain []placeToClear) {
	packedFiles := map[string]bool{}
	for _, s := range toClear {
		packedFiles[s.Path] = packedFiles[s.Path] || s.Packing != ""
	}
	for _, s := range toClear {
		if packedFiles[s.Path] {
			packed = append(packed, s)
		} else {
			plain = append(plain, s)
		}
	}
	return packed, plain
}

func (p *planner) planPacked(e *fileEditor, packed []placeToClear) {
	type place struct {
		path, problem string
		pid           int
	}
	placeOf := func(s placeToClear) place {
		if problem := p.leftToAPerson(e, s); problem != "" {
			return place{s.Path, problem, s.PID}
		}
		return place{path: cmp.Or(repositoryOf(e.files, s), journalOf(e.files, s), s.Path)}
	}
	for _, copies := range groupBy(packed, placeOf) {
		at := placeOf(copies[0])
		if t, disposable := e.discardTask(at.path, copies); disposable && at.problem == "" {
			p.tasks = append(p.tasks, t)
			continue
		}
		t := task{Step: Step{Action: Manual, Path: at.path, PID: at.pid}, copies: copies}
		if slices.ContainsFunc(copies, func(s placeToClear) bool { return s.row.Action != declared.Keep }) {
			t.note(`A packed copy cannot be edited. Revoking the key at its issuer settles it too, once keysweep has seen the issuer accept the key and later refuse it: ` +
				`use --at-issuer or "keysweep finalize", or run "keysweep scan --online" before and after you revoke it.`)
		}
		if at.problem != "" {
			t.Notes = append(t.Notes, at.problem)
		} else {
			t.Notes = append(t.Notes, disposalOf(e.files, at.path, copies).notes(e.files)...)
		}
		p.tasks = append(p.tasks, t)
	}
}

func disposalOf(files *hostfs.FS, place string, copies []placeToClear) disposal {
	switch first := copies[0]; {
	case place == first.Path:
		return archiveDisposal(files, copies)
	case outermost(first) == "git":
		return gitDisposal(place, copies)
	}
	return journalDisposal(place)
}

func outermost(s placeToClear) string {
	format, _, _ := strings.Cut(s.Packing, "/")
	return format
}

// notes end with the command, since a run shows them as one line.
func (d disposal) notes(files *hostfs.FS) []string {
	if isMasked(d.command...) {
		return append(d.effects, "keysweep gives no command, because part of the name looks like a key and would be masked. Rename the file or folder, then plan again.")
	}
	if d.repository != "" && !hasOneWriter(files, d.repository) {
		return append(d.effects, "More than one account can change this repository, and git runs what its config names. "+
			"Never run this as root, but as the least trusted of those accounts: "+display.Command(d.command...))
	}
	account, prefix := asOwner(files, d.ownedLike)
	return append(d.effects, fmt.Sprintf("Run this as root%s: %s", map[bool]string{true: "; it switches to the owner, " + account}[account != "root"], prefix+display.Command(d.command...)))
}

// isMasked reports whether a command with these words would be shown with other names than it needs.
func isMasked(words ...string) bool {
	return strings.Contains(display.WithoutRandomRuns(display.Command(words...)), secret.Redacted)
}

// asOwner returns who is to run a command on a file, and the start of a command line that does so.
//
// That is root only if root owns each folder above it too, as whoever owns one can put anything at that path.
// A repository's hooks get neither the operator's environment, which may have a token, nor the terminal.
func asOwner(files *hostfs.FS, name string) (account, prefix string) {
	const apart = `env -i PATH="$PATH" setsid --wait `
	for ; name != "/" && name != "."; name = path.Dir(name) {
		_, info, err := files.Stat(name)
		if err != nil || info.UID == 0 {
			continue
		}
		accounts, _ := files.Accounts() // the number does as well
		if i := slices.IndexFunc(accounts, func(a hostfs.Account) bool { return a.UID == info.UID }); i >= 0 {
			return accounts[i].Name, apart + display.Command("runuser", "-u", accounts[i].Name, "--") + " "
		}
		return fmt.Sprint("uid ", info.UID), apart + fmt.Sprintf("setpriv --reuid=%d --regid=%[1]d --clear-groups ", info.UID)
	}
	return "root", ""
}

// archiveDisposal deletes only the members where one command can do that in place.
func archiveDisposal(files *hostfs.FS, copies []placeToClear) disposal {
	name, packing := copies[0].Path, copies[0].Packing
	var members []string
	for _, s := range copies {
		if members = append(members, s.Member); s.Packing != packing || s.Member == "" {
			packing = ""
		}
	}
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	effects := []string{"This deletes each member that has the key, with all else in that member. If it fails, or the archive is of no use without them, delete the file."}
	switch {
	case isMasked(members...):
	case packing == "tar":
		return disposal{effects: effects, command: append([]string{"tar", "--delete", "--no-wildcards", "--no-unquote", "--no-recursion", "--file", name, "--"}, members...), ownedLike: name}
	case packing == "zip" && path.Ext(name) != "": // zip adds ".zip" to any other name
		return disposal{effects: effects, command: append([]string{"zip", "--delete", "--no-wild", name, "--"}, members...), ownedLike: name}
	}
	// Only a folder's owner can delete in it, unless all can.
	ownedLike := path.Dir(name)
	if _, folder, err := files.Stat(ownedLike); err == nil && folder.Mode&0o002 != 0 {
		ownedLike = name
	}
	return disposal{effects: []string{"This deletes the whole file, with all else in it. To keep the rest, first unpack it and pack it again without the key."}, command: []string{"rm", "-f", "--", name}, ownedLike: ownedLike}
}

// journalFile has the journal's folder, and the id of the machine that wrote it.
var journalFile = regexp.MustCompile(`^(/(?:var|run)/log/journal/([0-9a-f]{32})(?:\.[\w-]+)?)/[^/]+$`)

// journalOf returns the folder of a journal that this machine writes, or "". journalctl vacuums no other.
func journalOf(files *hostfs.FS, s placeToClear) string {
	parts := journalFile.FindStringSubmatch(s.Path)
	if parts == nil || outermost(s) != "journal" {
		return ""
	}
	if id, _ := files.ReadFile("/etc/machine-id", 255); strings.TrimSpace(string(id)) != parts[2] {
		return ""
	}
	return parts[1]
}

// journalDisposal vacuums by size, since vacuuming by time spares a file that is less than a second old.
func journalDisposal(folder string) disposal {
	command := []string{"journalctl", "--rotate", "--vacuum-size=1"}
	if namespace := path.Ext(folder); namespace != "" {
		command = append(command, "--namespace="+namespace[1:])
	}
	return disposal{effects: []string{"This rotates and vacuums the systemd journal, so all of its entries so far are lost, for every unit. First stop the program from logging the key."}, command: command, ownedLike: "/"}
}
