package cli

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/text/display"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"keysweep": func() { os.Exit(confinedMain()) }, "nursery": nursery, "holder": holder})
}

// confinedMain keeps a script from sweeping the machine that the tests run on.
func confinedMain() int {
	defaultInventory, installRoot, installedRoot = "default-inventory.yaml", "system", "root"
	args := os.Args[1:]
	edits := len(args) > 1 && args[0] == "inventory" && slices.Contains([]string{"set", "ignore", "accept"}, args[1])
	if (edits || slices.Contains([]string{"scan", "init", "triage", "verify", "watch", "gateway", "plan", "revoke", "undo", "finalize"}, args[0])) && !slices.Contains(args, "--root") && !slices.Contains(args, "./root") {
		fmt.Fprintln(os.Stderr, "a test may sweep only its own root")
		return 99
	}
	if !slices.Contains(args, "--state-dir") {
		os.Args = append(os.Args, "--state-dir", "state")
	}
	// Root reads everything, so a script that is about permissions runs as nobody.
	const nobody = 65534
	if os.Getenv("UNPRIVILEGED") != "" && os.Geteuid() == 0 {
		if err := errors.Join(os.Chown(".", nobody, nobody), syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 99
		}
	}
	return Main()
}

type mintedKey struct{}

func TestScripts(t *testing.T) {
	// Whatever the caller's is, the files of a script must not be writable by others.
	syscall.Umask(0o022)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Values[mintedKey{}] = &[]string{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"mint": mintValues, "fill": fillFiles, "exits": exits, "pin": pin, "fits": fits, "json": checkJSON, "backdate": backdate},
	})
}

// mintValues sets each NAME=SLOT to a new value, such as a GH.
func mintValues(ts *testscript.TestScript, _ bool, args []string) {
	minted := ts.Value(mintedKey{}).(*[]string)
	for _, arg := range args {
		name, slot, _ := strings.Cut(arg, "=")
		value, _ := fixture.Fill("<" + slot + ">")
		ts.Setenv(name, value)
		*minted = append(*minted, value)
	}
}

// fillFiles expands the variables in files.
func fillFiles(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o644))
	}
}

// backdate makes the files that match a pattern a number of days old.
func backdate(ts *testscript.TestScript, _ bool, args []string) {
	days, err := strconv.Atoi(args[1])
	ts.Check(err)
	names, err := filepath.Glob(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, name := range names {
		ts.Check(os.Chtimes(name, time.Time{}, time.Now().Add(-time.Duration(days)*24*time.Hour)))
	}
}

// pin sets the variable NAME_FP to the fingerprint of NAME's value, as the docs define it.
func pin(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		key, err := hex.DecodeString(strings.TrimSpace(ts.ReadFile("state/fingerprint.key")))
		ts.Check(err)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(ts.Getenv(name)))
		ts.Setenv(name+"_FP", hex.EncodeToString(mac.Sum(nil))[:16])
	}
}

// exits runs keysweep, and checks its exit code and that it let no value out.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("keysweep", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	written := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	_ = filepath.WalkDir(ts.MkAbs("state"), func(name string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(name) // a folder has no content
		written += string(data)
		return nil
	})
	for _, value := range *ts.Value(mintedKey{}).(*[]string) {
		if fixture.Leaked(written, value) {
			ts.Fatalf("a value was leaked")
		}
	}
}

// fits checks that no line of the output is wider than the given number of columns, but for the commands in it.
func fits(ts *testscript.TestScript, _ bool, args []string) {
	width, err := strconv.Atoi(args[0])
	ts.Check(err)
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		if line = strings.TrimRight(line, "\n"); display.Width(line) > width && !strings.Contains(line, "keysweep scan") && !strings.Contains(line, "To settle: ") {
			ts.Fatalf("wider than %d columns: %s", width, line)
		}
	}
}

// checkJSON checks each path=value, such as keys.0.status=gone, against a JSON file.
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	for _, claim := range args[1:] {
		path, want, _ := strings.Cut(claim, "=")
		got := document
		for step := range strings.SplitSeq(path, ".") {
			if list, ok := got.([]any); !ok {
				got = got.(map[string]any)[step]
			} else if i, err := strconv.Atoi(step); err == nil && i < len(list) {
				got = list[i]
			} else {
				got = len(list)
			}
		}
		if fmt.Sprint(got) != want {
			ts.Fatalf("%s is %v, want %s", path, got, want)
		}
	}
}
