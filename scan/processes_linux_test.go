package scan

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

const holderVariable = "KEYSWEEP_TEST_HOLDER"

// With holderVariable set, the test binary is a process that holds what it was given until its input ends.
func TestMain(m *testing.M) {
	switch os.Getenv(holderVariable) {
	case "":
		os.Exit(m.Run())
	case "parent":
		child := exec.Command("/proc/self/exe")
		child.Env, child.Stdin, child.Stdout = append(os.Environ(), holderVariable+"=child"), os.Stdin, os.Stdout
		_ = child.Run()
	case "large":
		noise := mint.Bytes(512 << 20)
		fmt.Println(os.Getpid())
		_, _ = io.Copy(io.Discard, os.Stdin)
		runtime.KeepAlive(noise)
	case "mappers":
		startOtherMapper()
		fallthrough
	case "mapper":
		mapAndHold()
	case "contained":
		if syscall.Chroot("..") != nil {
			os.Exit(1)
		}
		fallthrough
	default:
		fmt.Println(os.Getpid())
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}

// startHolder returns the ids of the process and of its last descendant.
func startHolder(t testing.TB, h *fixture.Host, role string, adjust func(*exec.Cmd)) (top, leaf int) {
	t.Helper()
	program, err := os.Executable()
	h.Must(err)
	cmd := exec.Command(program)
	cmd.Args[0] = "holder" // under our own name it would pass for another keysweep
	cmd.Env, cmd.Dir = []string{holderVariable + "=" + role}, h.Root
	adjust(cmd)
	input, err := cmd.StdinPipe()
	h.Must(err)
	output, err := cmd.StdoutPipe()
	h.Must(err)
	h.Must(cmd.Start())
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	_, err = fmt.Fscanln(bufio.NewReader(output), &leaf)
	h.Must(err)
	return cmd.Process.Pid, leaf
}

func tree(pid int) func(*Options) { return func(o *Options) { o.ProcessTree = pid } }

func TestAProcessGivesItsEnvironmentArgumentsAndDeletedFiles(t *testing.T) {
	h := fixture.New(t)
	inEnv, token, password := mint.Opaque(32), mint.GitHub(), "plum-Tree-91"
	inFile := h.Plant("/tmp/creds", "A_TOKEN=<SHORT>\n")[0]
	deleted, err := os.Open(h.Path("/tmp/creds"))
	h.Must(err)
	defer deleted.Close()
	h.Must(os.Remove(deleted.Name()))
	before := time.Now().Add(-3 * time.Second)
	parent, child := startHolder(t, h, "parent", func(cmd *exec.Cmd) {
		cmd.Env = append(cmd.Env, "NOTION_API_TOKEN="+inEnv, "INVOCATION_ID="+mint.Hex(32))
		cmd.Args, cmd.ExtraFiles = append(cmd.Args, "--token", token, "--password", password), []*os.File{deleted}
	})
	startHolder(t, h, "stranger", func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "X="+mint.GitHub()) })
	result := sweepHost(t, h, tree(parent))
	result.only(inEnv, token, password, inFile)
	result.noGaps()
	seen := result.key(inEnv).Sightings
	if len(seen) != 2 || !slices.ContainsFunc(seen, func(s Sighting) bool {
		return s.PID == child && s.Source == SourceEnv && s.Started.After(before) && s.Supervisor != ""
	}) {
		t.Errorf("got %+v", seen)
	}
	if seen := result.at(password, ""); seen.Source != SourceArgv || seen.PID != parent || seen.Name != "--password" {
		t.Errorf("got %+v", seen)
	}
	if seen := result.key(inFile).Sightings[0]; seen.Source != SourceOpenFile || seen.Path != "/tmp/creds" {
		t.Errorf("got %+v", seen)
	}
}

func TestAProcessLeadsToItsOwnFolders(t *testing.T) {
	h := fixture.New(t)
	keys := slices.Concat(
		h.Plant("/data/app/.env", "A_TOKEN=<SHORT>"), h.Plant("/data/.env", "A_TOKEN=<SHORT>"), h.Plant("/data/home/.netrc", "password <PASSWORD>"),
		h.Plant("/data/claude/.credentials.json", `{"accessToken": "<SHORT>"}`), h.Plant("/data/kube", "user: {token: <SHORT>}"),
		h.Plant("/data/vars", "a_token=<SHORT>"), h.Plant("/data/bare", "<UUID>"),
	)
	h.Plant("/data/app/a/b/c/d/.env", "X=<GH>")
	h.Plant("/data/other/.env", "X=<GH>")
	pid, _ := startHolder(t, h, "child", func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Args = h.Path("/data/app"), append(cmd.Args, "--env-file=../vars")
		cmd.Env = append(cmd.Env, "HOME="+h.Path("/data/home"), "CLAUDE_CONFIG_DIR=/data/claude", "KUBECONFIG=/nowhere:/data/kube", "API_KEY_FILE=/data/bare")
	})
	result := sweepHost(t, h, tree(pid), likely)
	result.only(keys...)
	if seen := result.at(keys[3], "/data/claude/.credentials.json"); seen.Tool != "Claude Code" || seen.PID != 0 {
		t.Errorf("got %+v", seen)
	}
}

func TestAWorkingFolderOfSlashStartsNoWalk(t *testing.T) {
	h := fixture.New(t)
	top := h.Plant("/.env", "X=<GH>")
	h.Plant("/data/.env", "X=<GH>")
	pid, _ := startHolder(t, h, "child", func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "HOME=/") })
	sweepHost(t, h, tree(pid), likely).only(top...)
}

func TestTheProcessesOfARootAreThoseOfItsProcFolder(t *testing.T) {
	h := fixture.New(t)
	t.Setenv("OUR_OWN_TOKEN", mint.GitHub())
	key := h.Plant("/proc/811/environ", "A_TOKEN=<OPAQUE>\x00")[0]
	h.Write("/proc/811/stat", "811 (no)de) S 7 0 0 0 0 0")
	h.Write("/proc/811/status", "Uid:\t70001\t70001\n")
	h.Write("/proc/811/cgroup", "0::/system.slice/bot.service\n")
	h.Write("/proc/812/stat", "812 (gone) Z 7") // it exited midway, and left no environment
	result := sweepHost(t, h)
	result.only(key)
	result.noGaps()
	if seen := result.at(key, ""); seen.PID != 811 || seen.Process != "no)de" || seen.User != "agent" || seen.Unit != "bot.service" || seen.Supervisor != "systemd" {
		t.Errorf("got %+v", seen)
	}
}

func TestTheOperatorsTokenIsReportedOnlyWhereItWasNotGiven(t *testing.T) {
	h := fixture.New(t)
	token := h.Plant("/root/token", "<DOPPLER>")[0]
	h.Write("/home/agent/.env", "X="+token)
	result := sweepHost(t, h, func(o *Options) {
		o.Own, o.OwnFiles = []rules.Value{rules.NewValue(token)}, []string{h.Path("/root/token")}
	})
	if seen := result.key(token).Sightings; len(seen) != 1 || seen[0].Path != "/home/agent/.env" || result.skipped(skippedToken) != 1 {
		t.Errorf("got %+v", seen)
	}
}
