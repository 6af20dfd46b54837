package procs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/common"
	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const (
	// ticksPerSecond is USER_HZ, which is 100 on every architecture that Go supports.
	ticksPerSecond = 100
	kernelThread   = 0x00200000
	exiting        = 0x00000004
)

// PlatformGap says what this system shows of no process.
const PlatformGap = ""

func within(ctx context.Context, procDir string) context.Context {
	return context.WithValue(ctx, common.EnvKey, common.EnvMap{common.HostProcEnvKey: procDir})
}

// Live reports whether procDir is a mounted procfs, and not a copy of one.
func Live(procDir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(procDir, &stat) == nil && stat.Type == unix.PROC_SUPER_MAGIC
}

func list(ctx context.Context, procDir string) (*Table, error) {
	pids, err := process.PidsWithContext(within(ctx, procDir))
	if err != nil {
		return nil, err
	}
	table := &Table{ByPID: map[int]*Process{}}
	live := Live(procDir)
	if live && !slices.Contains(pids, 1) {
		table.Hidden = "hidepid hides other users' processes"
	}
	var boot time.Time
	if isPlainFile(filepath.Join(procDir, "stat")) {
		if seconds, ok := firstNumber(readText(procDir, "stat"), "btime "); ok {
			boot = time.Unix(seconds, 0).UTC()
		}
	}
	for _, pid := range pids {
		p := &Process{PID: int(pid)}
		dir := filepath.Join(procDir, strconv.Itoa(p.PID))
		if !live && !isPlainCopy(dir) {
			p.Unread = gapcode.Errorf(gapcode.Unreadable, "its folder holds a link, a pipe or an oversized file")
		} else if !p.identify(dir, boot) {
			continue
		}
		table.ByPID[p.PID] = p
	}
	return table, nil
}

// isPlainCopy vets a process's folder in an image, since gopsutil would follow
// a link out of it or wait on a pipe.
func isPlainCopy(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && !slices.ContainsFunc([]string{"stat", "status", "cgroup", "environ", "cmdline"},
		func(name string) bool { return !isPlainFile(filepath.Join(dir, name)) })
}

func isPlainFile(name string) bool {
	info, err := os.Lstat(name)
	return err != nil || info.Mode().IsRegular() && info.Size() <= limits.CopiedProcFile
}

// readText gives "" for a file that cannot be read. Inspect reports the ones that matter.
func readText(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

func firstNumber(text, label string) (int64, bool) {
	_, rest, _ := strings.Cut("\n"+text, "\n"+label)
	var n int64
	_, err := fmt.Sscan(rest, &n)
	return n, err == nil
}

// identify returns false for a kernel thread and for a process that has gone.
// It reads the start ticks itself: gopsutil's CreateTime is up to two seconds early.
func (p *Process) identify(dir string, boot time.Time) bool {
	var owner unix.Stat_t
	if unix.Stat(dir, &owner) != nil {
		return false
	}
	p.UID = owner.Uid
	if uid, ok := firstNumber(readText(dir, "status"), "Uid:"); ok {
		p.UID = uint32(uid)
	}
	p.Unit, p.Container = placeInCgroups(readText(dir, "cgroup"))
	const groupField, flagsField, threadsField = 5, 9, 20
	name, field := parseStat(readText(dir, "stat"))
	p.Pages = field(residentField)
	p.Name, p.Parent, p.Group = name, int(field(parentField)), int(field(groupField))
	if p.StartTicks = field(startField); !boot.IsZero() {
		p.Started = boot.Add(time.Duration(p.StartTicks) * (time.Second / ticksPerSecond)).Truncate(time.Second)
	}
	zombie := field(flagsField)&exiting != 0 && field(threadsField) == 1
	return field(flagsField)&kernelThread == 0 && !zombie
}

// Inspect reads what p holds. hostRoot is the folder that stands for the
// machine's "/"; where it is empty, no View is looked for.
func Inspect(ctx context.Context, procDir, hostRoot string, p *Process) {
	if p.Unread != nil {
		return
	}
	ctx = within(ctx, procDir)
	live := Live(procDir)
	task := &process.Process{Pid: int32(p.PID)}
	env, err := task.EnvironWithContext(ctx)
	if live && (hostfs.Absent(err) || err == nil && len(env) <= 1) {
		// A process whose main thread has exited looks dead, and lives on in the others.
		task = otherThread(procDir, task)
		env, err = task.EnvironWithContext(ctx)
	}
	p.task = int(task.Pid)
	var argvErr error
	p.Argv, argvErr = task.CmdlineSliceWithContext(ctx)
	// keysweep cannot be dumped, so without CAP_SYS_PTRACE even its own account is denied.
	if live && errors.Is(err, fs.ErrPermission) && p.isNamedAsWeAre() {
		if p.Twin = !isSelf(procDir, p); p.Twin {
			return
		}
		env, err = os.Environ(), nil
	}
	p.Env = slices.DeleteFunc(env, func(pair string) bool { return pair == "" })
	p.noteUnread("environment", err)
	p.noteUnread("command line", argvErr)
	p.Cwd, err = task.CwdWithContext(ctx)
	if !live {
		return // the links of a copy lead nowhere, or out of it
	}
	p.noteUnread("working folder", err)
	dir := filepath.Join(procDir, strconv.Itoa(int(task.Pid)))
	exe, _ := os.Readlink(filepath.Join(dir, "exe")) // it needs the same rights as the working folder
	p.Exe = strings.TrimSuffix(exe, " (deleted)")
	p.noteUnread("open files", p.findDeleted(dir))
	if hostRoot != "" {
		p.findView(dir, hostRoot, procDir)
	}
}

// isNamedAsWeAre proves nothing, but our own account could do worse to us than pass for us.
func (p *Process) isNamedAsWeAre() bool {
	return int(p.UID) == os.Getuid() && len(p.Argv) > 0 && filepath.Base(p.Argv[0]) == filepath.Base(os.Args[0])
}

func isSelf(procDir string, p *Process) bool {
	self, _ := os.Readlink(filepath.Join(procDir, "self"))
	return self == strconv.Itoa(p.PID)
}

func otherThread(procDir string, main *process.Process) *process.Process {
	threads, _ := os.ReadDir(filepath.Join(procDir, strconv.Itoa(int(main.Pid)), "task"))
	for _, thread := range threads {
		if id, err := strconv.ParseInt(thread.Name(), 10, 32); err == nil && int32(id) != main.Pid {
			return &process.Process{Pid: int32(id)}
		}
	}
	return main
}

// noteUnread keeps the first failure. A process that exited meanwhile is none.
func (p *Process) noteUnread(what string, err error) {
	if err == nil || hostfs.Absent(err) || p.Unread != nil {
		return
	}
	p.Unread = gapcode.Errorf(gapcode.Of(err), "%s: %s", what, hostfs.Reason(err))
}

// findDeleted lists descriptors itself, as gopsutil passes over those that it cannot read.
func (p *Process) findDeleted(dir string) error {
	descriptors, err := os.ReadDir(filepath.Join(dir, "fd"))
	for _, descriptor := range descriptors {
		link := filepath.Join(dir, "fd", descriptor.Name())
		target, err := os.Readlink(link)
		if err != nil && !hostfs.Absent(err) {
			return err
		}
		if name, deleted := strings.CutSuffix(target, " (deleted)"); deleted {
			p.Deleted = append(p.Deleted, OpenFile{link, name})
		}
	}
	return err
}

func (p *Process) findView(dir, hostRoot, procDir string) {
	var root, host unix.Stat_t
	if unix.Stat(filepath.Join(dir, "root"), &root) != nil || unix.Stat(hostRoot, &host) != nil {
		return
	}
	// Our own mounts are the machine's, unless it is mounted somewhere under them.
	reference := filepath.Join(procDir, "1")
	if hostRoot == "/" {
		reference = filepath.Join(procDir, "self")
	}
	namespace, _ := os.Readlink(filepath.Join(dir, "ns/mnt"))
	hostNamespace, _ := os.Readlink(filepath.Join(reference, "ns/mnt"))
	if namespace == hostNamespace && root.Dev == host.Dev && root.Ino == host.Ino {
		return
	}
	p.View = &View{ID: fmt.Sprint(namespace, root.Dev, root.Ino), Root: filepath.Join(dir, "root")}
	for _, mount := range hostfs.ParseMounts(readText(dir, "mountinfo")) {
		p.View.Mounts = append(p.View.Mounts, mount.Path)
	}
	// The kernel gives the working folder of a chrooted process from our root, not its own.
	if top, err := os.Readlink(p.View.Root); err == nil && top != "/" && strings.HasPrefix(p.Cwd+"/", top+"/") {
		p.Cwd = filepath.Join("/", p.Cwd[len(top):])
	}
}
