package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

// The interval is an hour, so each alert here comes from a change that was noticed.
func TestWatchNoticesAFileAndAProcess(t *testing.T) {
	m, key := removed(t)
	kept := m.plant("/data/vars", "SLACK_BOT_TOKEN=<SLACK>")
	m.Write("/etc/systemd/system/bot.service", "[Service]\nUser=agent\nEnvironmentFile=/data/vars\n")
	m.declare(deleteNotion + ", {name: SLACK_BOT_TOKEN, action: keep, reason: r, kind: slack-bot-token}")
	m.Write("/home/agent/shared", "")
	m.Must(os.Link(m.Path("/home/agent/shared"), m.Path("/unwatched/twin")))
	m.Link("/home/agent/link", "/data/later/file")
	var printed strings.Builder
	watch := m.command("watch", "--interval", "1h")
	watch.Stdout = &printed
	stderr, err := watch.StderrPipe()
	m.Must(err)
	m.Must(watch.Start())
	t.Cleanup(func() { _ = watch.Process.Kill() })
	notices := bufio.NewReader(stderr)
	notice, _ := notices.ReadString('\n')
	m.has(notice, "watching, with 0 findings open")

	// Saving a kept key again is no finding, though a quick look cannot tell whose the file is.
	m.Write("/data/vars", "# edited\nSLACK_BOT_TOKEN="+kept)
	m.Write("/home/agent/new/folder/note", key)
	m.alerted("1 new, 0 resolved, 1 open", "reappeared: NOTION_API_TOKEN", "/home/agent/new/folder/note")
	m.Must(os.Remove(m.Path("/home/agent/new/folder/note")))
	m.alerted("recovered")

	m.Write("/unwatched/twin", key)
	m.alerted("reappeared: NOTION_API_TOKEN", "/home/agent/shared")
	m.Write("/unwatched/twin", "")
	m.alerted("recovered")

	m.webhookDown.Store(true)
	pid := m.order(order{Args: []string{"holder"}, Env: []string{"ANY_NAME=" + key}})
	notice, _ = notices.ReadString('\n')
	m.has(notice, "the alert was not sent")
	m.webhookDown.Store(false)
	m.alerted("reappeared: NOTION_API_TOKEN", fmt.Sprintf("env of pid %d ", pid))
	m.Write("/data/later/file", key)
	m.alerted("reappeared: NOTION_API_TOKEN", "/data/later/file")

	m.Must(watch.Process.Signal(syscall.SIGTERM))
	m.Must(watch.Wait())
	m.has(m.checkForLeaks(printed.String()), "/home/agent/new/folder/note", "recovered")
}
