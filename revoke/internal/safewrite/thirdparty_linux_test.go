//go:build thirdparty

package safewrite

import (
	"encoding/binary"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const agent, stranger = 70001, 70002

func (h *host) run(program string, args ...string) {
	h.t.Helper()
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		h.t.Fatalf("%s: %v: %s", program, err, output)
	}
}

func (h *host) give(uid int, names ...string) {
	for _, name := range names {
		h.Must(os.Chown(h.Path(name), uid, uid))
	}
}

// as runs act with an account's rights in place of root's.
func (h *host) as(uid int, act func()) {
	for _, dir := range []string{filepath.Dir(h.Root), h.Root} {
		h.Must(os.Chmod(dir, 0o755))
	}
	h.Must(syscall.Setegid(uid))
	h.Must(syscall.Seteuid(uid))
	defer func() { h.Must(syscall.Seteuid(0)); h.Must(syscall.Setegid(0)) }()
	act()
}

// newMountingHost gives the test's thread, which ends with it, mounts of its own.
func newMountingHost(t *testing.T) *host {
	runtime.LockOSThread()
	h := newHost(t)
	h.Must(unix.Unshare(unix.CLONE_NEWNS))
	h.Must(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	h.openRoot()
	return h
}

func (h *host) mount(source, name, kind string, flags uintptr, options string) {
	h.Must(unix.Mount(source, h.Path(name), kind, flags, options))
	h.t.Cleanup(func() { h.Must(unix.Unmount(h.Path(name), unix.MNT_DETACH)) })
}

// wantRefused checks that planning foresees what the operations then say.
func (h *host) wantRefused(swapping, inPlace error) {
	h.t.Helper()
	f := h.open(target)
	for _, err := range []error{f.Obstacle(false), replace(f), remove(f)} {
		h.wantError(err, swapping)
	}
	h.wantOnly(original)
	h.wantError(f.Obstacle(true), inPlace)
	h.wantError(overwrite(f), inPlace)
	if inPlace == nil {
		h.wantOnly(blanked)
	} else {
		h.wantOnly(original)
	}
}

func TestRootKeepsOwnerACLLabelAndCapabilities(t *testing.T) {
	for name, change := range map[string]func(*host) error{
		"replace":   func(h *host) error { return replace(h.open(target)) },
		"overwrite": func(h *host) error { return overwrite(h.open(target)) },
		"create":    func(h *host) error { return h.create(h.removed()) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Must(os.Chown(h.Path(target), agent, stranger))
			h.run("setfacl", "-m", "u:70003:r", h.Path(target))
			h.run("setfacl", "-d", "-m", "u:70004:rwx", h.Path(folder))
			h.Must(unix.Chmod(h.Path(target), 0o6750))
			const revision2, bindService = 0x02000000, 1 << unix.CAP_NET_BIND_SERVICE
			granted, err := binary.Append(nil, binary.LittleEndian, [5]uint32{revision2, bindService})
			h.Must(err)
			h.setXattr("security.capability", string(granted))
			h.setXattr("security.selinux", "system_u:object_r:etc_t:s0\x00")
			h.setXattr("trusted.note", "text")
			want := h.open(target).Meta
			if len(want.Xattrs) != 4 || want.Mode != 0o6750 {
				t.Fatalf("began with %+v", want)
			}
			h.Must(change(h))
			h.wantMeta(want)
		})
	}
}

func TestTheFoldersACLReachesNeitherDraftNorResult(t *testing.T) {
	h := newHost(t)
	h.Must(os.Chmod(h.Path(target), 0o640))
	h.run("setfacl", "-d", "-m", "u:70002:rwx,o:rwx", h.Path(folder))
	for _, s := range []step{draftOpened, draftWritten, draftReady, swapped} {
		h.at(s, func() {
			slot := h.Path(h.stagePath()) + "/" + targetTag + "slot~"
			h.as(stranger, func() {
				h.Must(unix.Stat(filepath.Dir(slot), new(unix.Stat_t)))
				h.wantError(unix.Stat(slot, new(unix.Stat_t)), fs.ErrPermission)
			})
		})
	}
	f := h.open(target)
	h.Must(replace(f))
	h.wantMeta(f.Meta)
}

func TestAnAccountsFolderNamedLikeAStageIsNotObeyed(t *testing.T) {
	h := newHost(t)
	forged := folder + "/" + targetTag + "forged~"
	h.Write(forged+"/"+targetTag+"slot~", added)
	h.Write(forged+"/"+targetTag+"note~", "{}")
	h.Must(os.Chmod(h.Path(forged), 0o700))
	h.give(agent, forged)
	h.Must(os.Remove(h.Path(target)))
	_, err := h.root.Open(target)
	h.wantError(err, fs.ErrNotExist)
}

func TestCreateInAFolderThatIsNewAtThePath(t *testing.T) {
	for _, c := range []struct {
		file, before, after int
		want                error
	}{{agent, agent, agent, nil}, {agent, agent, 0, ErrFolder}, {agent, agent, stranger, ErrFolder}, {agent, 0, 0, ErrFolder}, {0, 0, 0, ErrFolder}, {0, agent, agent, ErrFolder}} {
		h := newHost(t)
		h.give(c.file, target)
		h.give(c.before, folder)
		meta := h.removed()
		h.rename(folder, "/moved")
		h.Must(os.Mkdir(h.Path(folder), 0o755))
		h.give(c.after, folder)
		h.wantError(h.create(meta), c.want)
		if made := len(h.entries(folder)) > 0; made != (c.want == nil) {
			t.Errorf("%+v: made is %v", c, made)
		}
	}
}

func TestWithoutRoot(t *testing.T) {
	for name, c := range map[string]struct {
		owned   []string
		mode    uint32
		inPlace error
	}{
		"another's folder": {[]string{target}, 0o644, nil},
		"another's file":   {[]string{folder}, 0o666, nil},
		"neither":          {nil, 0o644, fs.ErrPermission},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.give(agent, c.owned...)
			h.Must(unix.Chmod(h.Path(target), c.mode))
			h.as(agent, func() { h.wantRefused(fs.ErrPermission, c.inPlace) })
		})
	}
	t.Run("an attribute that only root can set", func(t *testing.T) {
		h := newHost(t)
		h.give(agent, folder, target)
		h.setXattr("security.note", "text")
		h.as(agent, func() { h.wantError(replace(h.open(target)), fs.ErrPermission) })
		h.wantOnly(original)
	})
	t.Run("a read-only file with an ACL and an attribute", func(t *testing.T) {
		h := newHost(t)
		h.give(agent, folder, target)
		h.setXattr("user.note", "text")
		h.run("setfacl", "-m", "u::r,u:70002:r", h.Path(target))
		h.as(agent, func() {
			f := h.open(target)
			h.wantError(f.Obstacle(true), fs.ErrPermission)
			h.Must(replace(f))
			h.wantMeta(f.Meta)
		})
	})
}

func TestRootWithoutTheLeaseCapabilityStillSeesAWriter(t *testing.T) {
	runtime.LockOSThread() // the thread ends with the test
	h := newHost(t)
	h.give(agent, target)
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	h.Must(unix.Capget(&header, &sets[0]))
	sets[0].Effective &^= 1 << unix.CAP_LEASE
	h.Must(unix.Capset(&header, &sets[0]))
	writer := h.openForWriting()
	h.wantError(replace(h.open(target)), ErrBusy)
	h.Must(writer.Close())
	h.Must(replace(h.open(target)))
	h.append(added)
	h.wantOnly(edited + added)
}

func TestImmutableAndAppendOnly(t *testing.T) {
	for name, inPlace := range map[string]error{target: ErrImmutable, folder: nil} {
		for _, flag := range []string{"i", "a"} {
			h := newHost(t)
			h.run("chattr", "+"+flag, h.Path(name))
			t.Cleanup(func() { h.run("chattr", "-"+flag, h.Path(name)) })
			h.wantRefused(ErrImmutable, inPlace)
		}
	}
}

func TestAReadOnlyMount(t *testing.T) {
	h := newMountingHost(t)
	h.mount(h.Path(folder), folder, "", unix.MS_BIND, "")
	h.Must(unix.Mount("", h.Path(folder), "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	h.wantRefused(ErrReadOnly, ErrReadOnly)
}

func TestAFileThatIsAMountPoint(t *testing.T) {
	h := newMountingHost(t)
	h.Write("/source", original)
	h.mount(h.Path("/source"), target, "", unix.MS_BIND, "")
	h.wantRefused(ErrMountPoint, nil)
}

func TestAFullDisk(t *testing.T) {
	h := newMountingHost(t)
	h.mount("tmpfs", folder, "tmpfs", 0, "size=1")
	h.Write(target, original)
	f := h.open(target)
	for _, err := range []error{replace(f), remove(f), h.root.Create(folder+"/new", f.Meta, []byte(added))} {
		h.wantError(err, unix.ENOSPC)
	}
	h.wantOnly(original)
	h.Must(overwrite(f))
	h.wantOnly(blanked)

	hole := int64(os.Getpagesize())
	h.Must(os.Truncate(h.Path(target), 2*hole))
	if err := f.Overwrite([]Patch{{hole, []byte{0}, []byte("*")}}); err == nil || strings.TrimRight(h.read(target), "\x00") != blanked {
		t.Errorf("a write that needs room gave %v", err)
	}
}

func TestAFileInTheLowerLayerOfAnOverlay(t *testing.T) {
	for name, want := range map[string]map[string]string{"replace": {".env": edited}, "remove": nil, "overwrite": {".env": blanked}} {
		t.Run(name, func(t *testing.T) {
			h := newMountingHost(t)
			h.rename("/home", "/lower")
			for _, dir := range []string{"/home", "/layers"} {
				h.Must(os.Mkdir(h.Path(dir), 0o755))
			}
			h.mount("tmpfs", "/layers", "tmpfs", 0, "")
			var options []string
			for option, dir := range map[string]string{"lowerdir": "/lower", "upperdir": "/layers/upper", "workdir": "/layers/work"} {
				h.Must(os.MkdirAll(h.Path(dir), 0o755))
				options = append(options, option+"="+h.Path(dir))
			}
			h.mount("overlay", "/home", "overlay", 0, strings.Join(options, ","))
			h.Must(operations[name](h.open(target)))
			h.wantEntries(folder, want)
		})
	}
}
