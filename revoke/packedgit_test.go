package revoke

import (
	"os"
	"testing"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestARepositoryThatOthersCanSteerHasNoOneWriter(t *testing.T) {
	const repository = "/srv/app/.git"
	for _, c := range []struct {
		name   string
		change func(*fixture.Host)
		want   bool
	}{
		{"an ordinary one", func(*fixture.Host) {}, true},
		{"a linked config", func(h *fixture.Host) {
			h.Must(os.Remove(h.Path(repository + "/config")))
			h.Link(repository+"/config", "/etc/passwd")
		}, false},
		{"hooks that all can write", func(h *fixture.Host) { h.Must(os.Chmod(h.Path(repository+"/hooks"), 0o777)) }, false},
		{"a folder above that all can write", func(h *fixture.Host) { h.Must(os.Chmod(h.Path("/srv/app"), 0o777)) }, false},
		{"a sticky folder above", func(h *fixture.Host) { h.Must(os.Chmod(h.Path("/srv"), 0o777|os.ModeSticky)) }, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := fixture.New(t)
			h.Write(repository+"/config", "")
			h.Write(repository+"/hooks/a", "")
			h.Must(os.Chmod(h.Root, 0o755))
			c.change(h)
			files, err := hostfs.New(h.Root)
			h.Must(err)
			defer files.Close() //nolint:errcheck // it is only read
			if got := hasOneWriter(files, repository); got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
