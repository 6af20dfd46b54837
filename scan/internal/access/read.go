package access

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A deep or long key is paid for by every setting under it, so only this much is kept.
const maxKeys, maxKeySize = 6, 256

// A file is what was read. One that is absent or unreadable has no name.
type file struct {
	hostfs.Info
	name, text string
}

// read reads a file on the account's behalf, so only if the account could.
func (t *tree) read(name string) file {
	resolved, info, found := t.stat(name)
	if !found || !info.IsRegular() || !t.can(hostfs.Read, resolved) {
		return file{}
	}
	read := t.readUnchecked(resolved)
	if read.name == "" {
		return file{}
	}
	if read.ID != info.ID {
		t.gap(name, gapcode.Unreadable, "replaced while it was being read")
		return file{}
	}
	read.name = path.Clean(name)
	return read
}

// readAsSystem reads a file that sudo or systemd would, whatever the account's
// rights, unless the agent has mounted a folder of its own there.
func (t *tree) readAsSystem(name string) file {
	if t.host != nil {
		if _, folder, found := t.stat(path.Dir(name)); found && folder.UID == t.account.UID {
			return t.read(name)
		}
	}
	return t.readUnchecked(name)
}

func (t *tree) readUnchecked(name string) file {
	if t.skips(name) {
		return file{}
	}
	opened, err := t.fs.Open(name)
	if t.failed(name, err) {
		return file{}
	}
	defer opened.Close()
	if !opened.IsRegular() {
		return file{}
	}
	if opened.Size > limits.ParseSize || t.bytesRead+opened.Size > limits.AccessBytes {
		t.gap(name, gapcode.Limit, "too large to look for access in")
		return file{}
	}
	t.bytesRead += opened.Size
	data := make([]byte, opened.Size)
	n, err := opened.ReadAt(data, 0)
	if !errors.Is(err, io.EOF) && t.failed(name, err) {
		return file{}
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data[:n]) // bad text is replaced, not refused
	return file{opened.Info, path.Clean(name), string(data)}
}

func (t *tree) parse(f file, format formats.Format, visit func(formats.Entry)) {
	if f.text != "" {
		t.failed(f.name, formats.Parse(format, []byte(f.text), visit))
	}
}

// A setting is an entry of a tool's file.
type setting struct {
	// keys are the last of those that lead to it, in lower case.
	keys  []string
	value string
	line  int
}

// is reports whether the setting's keys end in these. "*" stands for any one.
func (s setting) is(keys ...string) bool {
	return len(s.keys) >= len(keys) && slices.EqualFunc(s.keys[len(s.keys)-len(keys):], keys, func(have, want string) bool { return want == "*" || have == want })
}

func (t *tree) settings(f file, format formats.Format) (all []setting) {
	t.parse(f, format, func(e formats.Entry) {
		if e.Words != nil {
			return
		}
		if len(all) == limits.AccessSettings {
			t.gap(f.name, gapcode.Limit, "too many settings to look for access in")
			return
		}
		keys := slices.Clone(e.Path[max(0, len(e.Path)-maxKeys):])
		for i, key := range keys {
			keys[i] = strings.ToLower(key[:min(len(key), maxKeySize)])
		}
		all = append(all, setting{keys, e.Value, e.Line})
	})
	return all
}

// eachFile visits those of a tool's files that no other scope has led to.
func (t *tree) eachFile(tool string, format formats.Format, names []string, visit func(name string, settings []setting)) {
	for _, name := range names {
		if t.first(tool, name) {
			f := t.read(name)
			visit(f.name, t.settings(f, format))
		}
	}
}
