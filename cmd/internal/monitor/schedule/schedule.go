// Package schedule writes the files that have a system run a command on an interval.
package schedule

import (
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A Job is a command that root runs again and again.
type Job struct {
	// Name is its files' base name.
	Name    string
	Command []string
	Every   time.Duration
	// Limit is how long a run may take before the system ends it; zero for no limit.
	Limit time.Duration
}

// A Plan is a job's files, and the commands that put them into effect.
type Plan struct {
	Files    []File
	Activate []Step
}

// A File has an absolute Path.
type File struct{ Path, Content string }

// For returns the plan for a scheduler: "systemd", "cron" or "launchd".
func For(scheduler string, job Job) (Plan, error) {
	if slices.ContainsFunc(job.Command, func(word string) bool { return strings.ContainsFunc(word, isUnwritable) }) {
		return Plan{}, errors.New("a path has a control character or is not UTF-8, which a scheduler's file cannot hold")
	}
	if job.Every < time.Minute || job.Every%time.Minute != 0 {
		return Plan{}, errors.New("the interval must be a whole number of minutes")
	}
	if !regexp.MustCompile(`^[a-z0-9-]+$`).MatchString(job.Name) { // cron passes over any other file
		return Plan{}, fmt.Errorf("%q cannot be used as the job's name; use only ASCII characters in the agent's name", job.Name)
	}
	switch scheduler {
	case "systemd":
		return systemd(job), nil
	case "cron":
		return cron(job)
	case "launchd":
		return launchd(job), nil
	}
	return Plan{}, fmt.Errorf("the scheduler must be systemd, cron or launchd, not %q", scheduler)
}

// XML has no U+FFFE or U+FFFF, and its encoder would put another character in the path.
func isUnwritable(r rune) bool {
	return unicode.IsControl(r) || r == unicode.ReplacementChar || r == 0xFFFE || r == 0xFFFF
}

const origin = `Written by "keysweep schedule".`

var needsNoQuotes = regexp.MustCompile(`^[\w./=:-]+$`).MatchString

func joinQuoted(words []string, quote func(string) string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !needsNoQuotes(word) {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

func systemd(job Job) Plan {
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$")
	command := joinQuoted(job.Command, func(word string) string { return `"` + escapes.Replace(word) + `"` })
	service := fmt.Sprintf(`# %s
[Unit]
Description=Verify that no removed key is back
After=local-fs.target

# No sandbox: it would hide from the sweep the places that it is there to read.
[Service]
Type=oneshot
ExecStart=%s
TimeoutStartSec=%d
`, origin, command, int(job.Limit.Seconds()))
	timer := fmt.Sprintf(`# %s
[Unit]
Description=Verify that no removed key is back, every %d min

[Timer]
OnActiveSec=1min
OnUnitActiveSec=%[2]dmin
AccuracySec=5s

[Install]
WantedBy=timers.target
`, origin, int(job.Every.Minutes()))
	return Plan{
		[]File{{"/etc/systemd/system/" + job.Name + ".service", service}, {"/etc/systemd/system/" + job.Name + ".timer", timer}},
		[]Step{{Command: []string{"systemctl", "daemon-reload"}}, {Command: []string{"systemctl", "enable", "--now", job.Name + ".timer"}}},
	}
}

// rootsPath is what systemd gives a service. cron's own lacks the folder of runuser, which probes call.
const rootsPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func cron(job Job) (Plan, error) {
	var times string
	switch minutes := int(job.Every.Minutes()); {
	case minutes < 60 && 60%minutes == 0:
		times = fmt.Sprintf("*/%d * * * *", minutes)
	case minutes == 24*60:
		times = "0 3 * * *"
	case minutes%60 == 0 && 24*60%minutes == 0:
		times = fmt.Sprintf("0 */%d * * *", minutes/60)
	default:
		return Plan{}, errors.New("cron needs an interval that divides evenly into an hour or a day, such as 10m or 6h")
	}
	// cron ends a command at "%", and takes a backslash before another or a "%" for itself.
	escapes := strings.NewReplacer("'", `'"'"'`, "%", `\%`)
	if slices.ContainsFunc(job.Command, func(word string) bool { return strings.Contains(word, `\`) }) {
		return Plan{}, errors.New("a path has a backslash, which different versions of cron read differently; use a path without one")
	}
	command := joinQuoted(job.Command, func(word string) string { return "'" + escapes.Replace(word) + "'" })
	const longestLine = 990
	if len(command) > longestLine {
		return Plan{}, errors.New("the command is too long for cron; use shorter paths")
	}
	return Plan{Files: []File{{"/etc/cron.d/" + job.Name, fmt.Sprintf("# %s\nPATH=%s\n%s root %s\n", origin, rootsPath, times, command)}}}, nil
}

// launchd's job has never run on macOS. The plist was read by Python's plistlib and by libplist, and checked against
// launchd.plist(5), and the steps were run on Linux against a mock launchctl. "bootout" ends a sweep in
// progress. The job runs at once and at each boot, and launchd skips a run that falls due during sleep or
// while the last one is going.
func launchd(job Job) Plan {
	var arguments strings.Builder
	for _, word := range job.Command {
		arguments.WriteString("    <string>")
		_ = xml.EscapeText(&arguments, []byte(word)) // a Builder does not fail
		arguments.WriteString("</string>\n")
	}
	path := "/Library/LaunchDaemons/" + job.Name + ".plist"
	const ownerOnly = 0o077 // the log says where the keys are, which the agent must not learn
	content := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!-- %s -->
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>StartInterval</key><integer>%d</integer>
  <key>RunAtLoad</key><true/>
  <key>LowPriorityIO</key><true/>
  <key>Umask</key><integer>%[5]d</integer>
  <key>StandardOutPath</key><string>/var/log/%[2]s.log</string>
  <key>StandardErrorPath</key><string>/var/log/%[2]s.log</string>
</dict>
</plist>
`, origin, job.Name, &arguments, int(job.Every.Seconds()), ownerOnly)
	// Not "load" and "unload", which exit with 0 even when they fail.
	return Plan{[]File{{path, content}}, []Step{
		{Command: []string{"launchctl", "bootout", "system/" + job.Name}, Optional: true},
		{Command: []string{"launchctl", "enable", "system/" + job.Name}},
		// This fails until the old job has ended, for which launchd gives it up to 20 seconds.
		{Command: []string{"launchctl", "bootstrap", "system", path}, RetryFor: 30 * time.Second},
	}}
}
