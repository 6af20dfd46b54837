package procs

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
)

var kernelStrings = []string{"ptr_munge=", "executable_file=0x1a01000010,0x2f4c1"}

func terminated(words ...string) (text string) {
	for _, word := range words {
		text += word + "\x00"
	}
	return text
}

func padded(text string) string { return text + strings.Repeat("\x00", -len(text)&7) }

func withCount(argc int, area string) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(argc)), area...)
}

// stackAtExec lays the strings out as exec_extract_strings does in XNU's bsd/kern/kern_exec.c.
func stackAtExec(program string, argv, env []string) string {
	return padded(terminated(program)) + padded(terminated(slices.Concat(argv, env)...)) + padded(terminated(kernelStrings...))
}

// restricted cuts a stack where the kernel does for a restricted program.
func restricted(argc int, stack string) string {
	rest := strings.TrimLeft(stack[strings.IndexByte(stack, 0):], "\x00")
	for range argc {
		_, rest, _ = strings.Cut(rest, "\x00")
	}
	return stack[:len(stack)-len(rest)]
}

func TestProcArgsGivesBackWhatWasExecuted(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		program := rapid.StringMatching(`/[a-z/]{1,20}`).Draw(t, "program")
		argv := rapid.SliceOfN(rapid.StringMatching(`[a-zé =]{0,9}`), 0, 5).Draw(t, "argv")
		env := rapid.SliceOfN(rapid.StringMatching(`([A-Z]{1,4}=[a-z ]{0,9})?`), 0, 5).Draw(t, "env")
		// With fewer strings than this after an empty argv[0], a whole block and a cut one are the same bytes.
		if len(argv) > 0 && argv[0] == "" {
			env = append(env, slices.Repeat([]string{"A=1"}, len(argv))...)
		}
		stack := stackAtExec(program, argv, env)

		var whole, cut Process
		whole.takeProcArgs(withCount(len(argv), stack))
		wantEnv := append(slices.DeleteFunc(env, func(pair string) bool { return pair == "" }), kernelStrings...)
		if whole.Exe != program || !slices.Equal(whole.Argv, argv) || !slices.Equal(whole.Env, wantEnv) || whole.Unread != nil {
			t.Fatalf("got %q, %q, %q and the gap %q", whole.Exe, whole.Argv, whole.Env, whole.Unread)
		}
		cut.takeProcArgs(withCount(len(argv), restricted(len(argv), stack)))
		if !slices.Equal(cut.Argv, argv) || !strings.Contains(fmt.Sprint(cut.Unread), "withholds") {
			t.Fatalf("restricted: got %q and the gap %q", cut.Argv, cut.Unread)
		}
	})
}

func TestProcArgsFindsTheEnvironmentBehindATitle(t *testing.T) {
	argv := []string{"node", "/opt/agent/cli.js", "--resume"}
	line := terminated(argv...)
	title := "claude" + strings.Repeat("\x00", len(line)-len("claude"))
	stack := strings.Replace(stackAtExec("/opt/bin/nodejs", argv, []string{"A=1", "PWD=/Users/agent"}), line, title, 1)

	var p Process
	p.takeProcArgs(withCount(len(argv), stack))
	if !slices.Equal(p.Argv, []string{"claude", "", ""}) || p.Getenv("A") != "1" || p.Cwd != "/Users/agent" || p.Unread != nil {
		t.Errorf("got %q, %q, %q and the gap %q", p.Argv, p.Env, p.Cwd, p.Unread)
	}
}

func TestProcArgsKeepsNoRelativeProgram(t *testing.T) {
	var p Process
	p.takeProcArgs(withCount(1, stackAtExec("./bot", []string{"bot"}, nil)))
	if p.Exe != "" || !slices.Equal(p.Argv, []string{"bot"}) {
		t.Errorf("got %q and %q", p.Exe, p.Argv)
	}
}

func TestDamagedProcArgsAreAGap(t *testing.T) {
	for name, block := range map[string][]byte{
		"empty":               nil,
		"half a count":        {1, 0},
		"only a count":        withCount(1, ""),
		"no end to the path":  withCount(1, "/bin/a"),
		"cut in the padding":  withCount(1, "/a\x00\x00"),
		"cut in an argument":  withCount(2, padded("/bin/a\x00")+"a\x00b"),
		"a count of billions": withCount(-1, stackAtExec("/bin/a", []string{"a"}, nil)),
	} {
		var p Process
		if p.takeProcArgs(block); p.Unread == nil {
			t.Errorf("%s: got %q and %q, and no gap", name, p.Argv, p.Env)
		}
	}
}

func TestProcArgsDropsNoByteThatAProcessWrote(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		written := rapid.StringMatching(`[ab\x00]{0,40}`).Draw(t, "written")
		var p Process
		p.takeProcArgs(withCount(rapid.IntRange(0, 9).Draw(t, "argc"), "/a\x00"+written))
		if got := strings.Join(slices.Concat(p.Argv, p.Env), ""); got != strings.ReplaceAll(written, "\x00", "") {
			t.Fatalf("got %q and %q", p.Argv, p.Env)
		}
	})
}
