//go:build thirdparty

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func (m *machine) logrotate(options string) {
	m.Must(os.WriteFile(m.file("logrotate.conf"), fmt.Appendf(nil, "%s {\nrotate 9\ncompress\n%s\n}\n", m.Path(appLog), options), 0o600))
	if output, err := exec.Command("logrotate", "--force", "--state", m.file("logrotate.state"), m.file("logrotate.conf")).CombinedOutput(); err != nil {
		m.t.Fatalf("logrotate: %v: %s", err, output)
	}
}

func TestVerifyStaysQuietThroughLogrotate(t *testing.T) {
	for name, options := range map[string]string{
		"at once": "create", "delayed": "create\ndelaycompress", "copied": "copytruncate", "dated": "create\ndateext\ndateformat -%Y-%m-%d-%s",
	} {
		t.Run(name, func(t *testing.T) {
			m, key := removed(t)
			m.Write(appLog, "using "+key+"\n")
			m.run(1, "verify")
			m.alerted("1 new", appLog)
			rotations := map[bool]int{true: 1, false: 3}[name == "dated"] // such a name is given once
			for range rotations {
				m.logrotate(options)
				m.has(m.run(1, "verify"), "reappeared")
				m.notAlerted()
			}
		})
	}
}

func TestWatchStaysQuietThroughLogrotate(t *testing.T) {
	m, key := removed(t)
	m.Write(appLog, "using "+key+"\n")
	watch := m.command("watch", "--interval", "1h")
	m.Must(watch.Start())
	t.Cleanup(func() { _ = watch.Process.Kill() })
	m.alerted("1 new", appLog)
	// Only a full sweep ends a finding, so the end of another key's shows that one has come after the rotation.
	const marker = "/home/agent/marker"
	for range 3 {
		m.plant(marker, "<GH>")
		m.alerted("1 new, 0 resolved, 2 open", marker)
		m.logrotate("create")
		m.Must(os.Remove(m.Path(marker)))
		m.alerted("0 new, 1 resolved, 1 open", marker)
	}
	m.Must(os.Remove(m.Path(appLog + ".3.gz")))
	m.alerted("recovered")
	m.Must(watch.Process.Signal(syscall.SIGTERM))
	m.Must(watch.Wait())
}
