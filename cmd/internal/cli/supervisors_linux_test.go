//go:build thirdparty

package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// Each story runs on a host of its own, after the scripts and over the files of common.txt and of its supervisor's
// archive. An archive's comment is its script, and @KEY@ in a file is the key that is to go.
func TestRevokeUnderRealSupervisors(t *testing.T) {
	t.Parallel()
	keysweep := shipped(t)
	for supervisor, shares := range map[string][]string{
		"systemd":     nil,
		"supervisord": {installedAbove(t, "supervisord", "../../..") + ":/opt/supervisor"},
		"pm2":         {installedAbove(t, "pm2", "../../..") + ":/opt/node_modules"},
	} {
		stories, _ := filepath.Glob("testdata/hosts/" + supervisor + "/*.txt")
		if len(stories) == 0 {
			t.Fatalf("no story for %s", supervisor)
		}
		for _, story := range stories {
			t.Run(supervisor+"-"+strings.TrimSuffix(filepath.Base(story), ".txt"), func(t *testing.T) {
				t.Parallel()
				h, key, script := bootedHost(t, keysweep), mint.Opaque(32), ""
				for _, name := range []string{"testdata/hosts/common.txt", "testdata/hosts/" + supervisor + ".txt", story} {
					archive, err := txtar.ParseFile(name)
					h.Must(err)
					script += string(archive.Comment)
					for _, file := range archive.Files {
						h.Write(file.Name, strings.ReplaceAll(string(file.Data), "@KEY@", key))
					}
				}
				printed := boot(t, h, script, shares...)
				if fixture.Leaked(printed, key) {
					t.Fatal("the value was leaked")
				}
				t.Log(printed)
			})
		}
	}
}

// installedAbove returns a folder above the real file of a program in the PATH.
func installedAbove(t *testing.T, program, up string) string {
	file, err := exec.LookPath(program)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(file, up)
}
