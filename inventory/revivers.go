package inventory

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan"
)

// This file says what will hand a value out again after its copies are dealt with.

const listedSources = 5

func (d *differ) sourcesOf(v *value) (sources []string) {
	add := func(source string) {
		if source != "" && len(sources) < listedSources && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	for _, s := range v.Sightings {
		if !inProcess(s) {
			add(fileSource(s))
		}
	}
	inFile := v.anywhere(func(s scan.Sighting) bool { return !inProcess(s) })
	inherits := func(pid int) bool {
		return v.anywhere(func(s scan.Sighting) bool { return slices.Contains(d.ancestors(s.PID), pid) })
	}
	for _, s := range d.topHolders(v) {
		shell := slices.Contains([]string{"sh", "bash", "dash", "zsh", "fish"}, s.Process)
		switch {
		case strings.HasPrefix(s.Process, "tmux") && strings.Contains(s.Process, "server"):
			add(fmt.Sprintf("the tmux server (pid %d), which passes it to each new window", s.PID))
		case strings.HasPrefix(s.Process, "PM2"):
			add(fmt.Sprintf("the pm2 daemon (pid %d), which passes it on at each restart", s.PID))
		case s.Process == "supervisord":
			add(fmt.Sprintf("supervisord (pid %d), which keeps the config that it has read", s.PID))
		case s.Process == "systemd" && inherits(s.PID) && !inFile:
			add(fmt.Sprintf(`systemd (pid %d), which keeps the units that it has loaded and what "systemctl set-environment" gave it`, s.PID))
		case s.Source == scan.SourceEnv && shell:
			add(fmt.Sprintf("the parent shell %s (pid %d), which passes it to each program that it starts", s.Process, s.PID))
		case s.Source == scan.SourceEnv && inherits(s.PID):
			add(fmt.Sprintf("the parent process %s (pid %d), which passes it to each child", s.Process, s.PID))
		case s.Source == scan.SourceEnv && s.Unit != "" && !inFile:
			add(fmt.Sprintf(`the unit %s, until "systemctl daemon-reload" and a restart`, s.Unit))
		}
	}
	return sources
}

func fileSource(s scan.Sighting) string {
	format := formats.Detect(s.Path, nil)
	switch {
	case s.Tool == places.Doppler && s.Source == scan.SourceCache:
		return `the Doppler cache, which "doppler run" uses when Doppler is down`
	case s.Tool == "pm2":
		return `the pm2 dump, at "pm2 resurrect" or the next boot`
	case path.Base(s.Path) == "config.v2.json":
		return "the container's config, at each start until it is recreated"
	case s.Role == places.Backup:
		return "a backup, if it is restored"
	case s.Role != places.Config:
		return ""
	case len(s.ForUnits) > 0:
		return fmt.Sprintf("the unit %s, at its next start", s.ForUnits[0])
	case s.Tool == "cron" || format == formats.Crontab || format == formats.CronDir:
		return "cron, at the job's next run"
	case format == formats.Plist:
		return "launchd, at the job's next start"
	case (format == formats.Shell || format == formats.Fish) && strings.Contains(s.Path, "/."):
		return fmt.Sprintf("each new shell, from %s", path.Base(s.Path))
	}
	return ""
}

// topHolders returns the processes that did not get the value from a parent.
func (d *differ) topHolders(v *value) (tops []scan.Sighting) {
	holds := map[int]bool{}
	for _, s := range v.Sightings {
		holds[s.PID] = holds[s.PID] || inProcess(s)
	}
	for _, s := range v.Sightings {
		listed := len(tops) > 0 && tops[len(tops)-1].PID == s.PID
		if listed && s.Source == scan.SourceEnv {
			tops[len(tops)-1] = s
		}
		// A value in memory alone may have been read there, and outlives the parent.
		if inProcess(s) && !listed && (s.Source == scan.SourceMemory || !slices.ContainsFunc(d.ancestors(s.PID), func(pid int) bool { return holds[pid] })) {
			tops = append(tops, s)
		}
	}
	return tops
}

// noteRestart names the topmost holders: restarting a child only hands it the value again.
func (d *differ) noteRestart(row *Row, v *value) {
	var names []string
	for _, s := range d.topHolders(v) {
		if row.Restart = append(row.Restart, s.PID); s.PID == 1 && s.Process == "systemd" {
			row.note(`The key is in no file, but systemd (pid 1) holds it. If "systemctl show-environment" lists it, unset it there. Then run "systemctl daemon-reexec", and restart the units that have the key.`)
		} else {
			names = append(names, fmt.Sprintf("%s (pid %d)", cmp.Or(s.Unit, s.Process), s.PID))
		}
	}
	if len(names) == 0 {
		return
	}
	const listed = 3
	if len(names) > listed {
		names = append(names[:listed], fmt.Sprintf("%d more", len(names)-listed))
	}
	inherited := v.anywhere(func(s scan.Sighting) bool { return !slices.Contains(row.Restart, s.PID) })
	if list := strings.Join(names, ", "); inherited && len(names) == 1 {
		row.note("The key is in no file. Restart the parent process, %s, without the key: its children inherit it.", list)
	} else {
		row.note("The key is in no file. Restart %s without it.", list)
	}
}
