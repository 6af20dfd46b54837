package access

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// runtimeAgents are the sockets of OpenSSH's user units, GNOME Keyring and gcr.
var runtimeAgents = []string{"openssh_agent", "ssh-agent.socket", "ssh-agent.sock", "keyring/ssh", "gcr/ssh"}

// changingParts are what differs from one login to the next in a socket's path.
var changingParts = []struct {
	pattern *regexp.Regexp
	stable  string
}{
	{regexp.MustCompile(`/ssh-[^/]+/agent\.[^/]+$`), "/ssh-*/agent.*"},
	{regexp.MustCompile(`/\.ssh/agent/[^/]+$`), "/.ssh/agent/*"},
	{regexp.MustCompile(`/(com\.apple\.launchd\.|auth-agent|keyring-|gpg-|gnupg/d\.)[^/]+/`), "/${1}*/"},
	{regexp.MustCompile(`/(vscode-ssh-auth-)[^/]+$`), "/${1}*"},
	{regexp.MustCompile(`\d{3,}([^/]*)$`), "*${1}"},
}

var keygrip = regexp.MustCompile(`(?m)^\s*[[:xdigit:]]{40}\b`)

func (s scope) findSSHAgents() {
	s.checkAgent(s.variable("SSH_AUTH_SOCK"), "SSH_AUTH_SOCK names it")
	s.readSSHConfig(s.inHome(".ssh/config"), s.inHome(".ssh"), 0)
	s.readSSHConfig("/etc/ssh/ssh_config", "/etc/ssh", 0)
	for _, name := range s.usualAgents() {
		if _, info, found := s.stat(name); found && info.UID == s.account.UID {
			s.checkAgent(name, "it owns the socket")
		}
	}
}

func (s scope) usualAgents() (sockets []string) {
	for _, temporary := range []string{"/tmp", s.variable("TMPDIR")} {
		if s.first("agents in", temporary) {
			for _, dir := range s.matching(temporary, "ssh-*") {
				sockets = append(sockets, s.matching(dir, "agent.*")...)
			}
		}
	}
	if !s.first("agents of", s.home, s.inRuntime(""), s.variable("GNUPGHOME")) {
		return sockets
	}
	sockets = append(append(sockets, s.matching(s.inHome(".ssh/agent"), "*")...), s.inHome(".1password/agent.sock"))
	for _, name := range runtimeAgents {
		sockets = append(sockets, s.inRuntime(name))
	}
	// systemd opens GnuPG's socket for every login, so it counts only with a key to offer.
	if gnupg := cmp.Or(s.variable("GNUPGHOME"), s.inHome(".gnupg")); keygrip.MatchString(s.read(under(gnupg, "sshcontrol")).text) {
		sockets = append(sockets, s.inRuntime("gnupg/S.gpg-agent.ssh"), under(gnupg, "S.gpg-agent.ssh"))
	}
	return sockets
}

func (s scope) checkAgent(name, why string) {
	if !s.first("agent", name) {
		return
	}
	resolved, _, usable := s.usableSocket(name)
	if !usable {
		return
	}
	for _, part := range changingParts {
		resolved = part.pattern.ReplaceAllString(resolved, part.stable)
	}
	s.add(declared.AccessSSHAgent, resolved, 0, "can log in with whatever keys this SSH agent holds, as "+why)
}

var sshSetting = regexp.MustCompile(`(?im)^[ \t]*(IdentityAgent|Include)[ \t=]+(.*)`)

var sshWord = regexp.MustCompile(`"[^"]*"|'[^']*'|(?:\\ |\S)+`)

// readSSHConfig takes every IdentityAgent, since the agent chooses the host. Includes are relative to dir.
func (s scope) readSSHConfig(name, dir string, depth int) {
	if !s.first("ssh config", name) {
		return
	}
	if depth > limits.IncludeDepth {
		s.gap(name, gapcode.Limit, "too many levels of includes")
		return
	}
	tokens := strings.NewReplacer("%d", s.home, "%u", s.account.Name, "%i", strconv.FormatUint(uint64(s.account.UID), 10), "%%", "%", `\ `, " ")
	for _, set := range sshSetting.FindAllStringSubmatch(s.read(name).text, -1) {
		for _, word := range sshWord.FindAllString(set[2], -1) {
			if word[0] == '#' || s.stopped() {
				break
			}
			word = tokens.Replace(strings.Trim(word, `"'`))
			if rest, ok := strings.CutPrefix(word, "~/"); ok {
				word = s.inHome(rest)
			}
			if !strings.EqualFold(set[1], "Include") {
				s.checkIdentityAgent(word)
				continue
			}
			folder, pattern := path.Split(from(dir, word))
			for _, included := range s.matching(folder, pattern) {
				s.readSSHConfig(included, dir, depth+1)
			}
		}
	}
}

// checkIdentityAgent tries a value with each environment, since a config is read only once.
func (s scope) checkIdentityAgent(value string) {
	const why = "IdentityAgent names it"
	if !strings.Contains(value, "$") {
		s.checkAgent(from("", value), why)
		return
	}
	for _, other := range s.scopes {
		if !s.skips(value) {
			other.checkAgent(from("", os.Expand(value, func(name string) string {
				return cmp.Or(other.process.Getenv(name), map[string]string{"HOME": other.home, "XDG_RUNTIME_DIR": other.inRuntime("")}[name])
			})), why)
		}
	}
}
