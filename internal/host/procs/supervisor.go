package procs

import (
	"fmt"
	"regexp"
	"strings"
)

// supervisors maps the start of a process's name to what it is known as.
var supervisors = []struct{ prefix, name string }{
	{"PM2 v", "pm2"}, {"supervisord", "supervisord"}, {"tmux", "tmux"}, {"SCREEN", "screen"}, {"screen", "screen"},
	{"cron", "cron"}, {"CRON", "cron"}, {"runsv", "runit"}, {"s6-supervise", "s6"}, {"launchd", "launchd"},
}

// Supervisor names what would start p again, or else its parent.
func (t *Table) Supervisor(p *Process) string {
	ancestors := t.Ancestors(p)
	for _, ancestor := range ancestors {
		for _, known := range supervisors {
			if strings.HasPrefix(ancestor.Name, known.prefix) {
				return fmt.Sprintf("%s (pid %d)", known.name, ancestor.PID)
			}
		}
	}
	switch {
	case p.Getenv("pm_exec_path") != "" || p.Getenv("pm2_env") != "":
		return "pm2"
	case p.Getenv("SUPERVISOR_PROCESS_NAME") != "":
		return "supervisord"
	case p.Container != "":
		return "container " + p.Container
	case p.Unit != "":
		return "systemd"
	case len(ancestors) > 0:
		return fmt.Sprintf("%s (pid %d)", ancestors[0].Name, ancestors[0].PID)
	}
	return ""
}

var containerID = regexp.MustCompile(`[/-]([0-9a-f]{12})[0-9a-f]{52}(?:\.scope)?(?:/|$)`)

// placeInCgroups reads a process's cgroup file. The unit is the innermost
// service; a user's manager, which holds all that user's sessions, is none.
func placeInCgroups(cgroups string) (unit, container string) {
	for line := range strings.Lines(cgroups) {
		line = strings.TrimSpace(line)
		if id := containerID.FindStringSubmatch(line); id != nil {
			container = id[1]
		}
		if !strings.HasPrefix(line, "0::") && !strings.Contains(line, ":name=systemd:") {
			continue
		}
		for group := range strings.SplitSeq(line, "/") {
			if strings.HasSuffix(group, ".service") && !strings.HasPrefix(group, "user@") {
				unit = group
			}
		}
	}
	return unit, container
}
