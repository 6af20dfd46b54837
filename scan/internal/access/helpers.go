package access

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
)

var (
	firstWord = regexp.MustCompile(`^\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))(?:\s|$)`)
	plainPath = regexp.MustCompile(`^(?:[\w.@~${} +/-]*/)?[A-Za-z_][\w.+-]{0,47}$`)
)

// programOf names the program that a command starts with. The rest can hold a
// key, as can a first word that is not plainly a path.
func programOf(command string) string {
	if word := firstWord.FindStringSubmatch(command); word != nil {
		if name := word[1] + word[2] + word[3]; plainPath.MatchString(name) && !display.NameHoldsValue(name) && !classify.IsHex(name) && !classify.IsRandom(path.Base(name)) {
			return path.Base(name)
		}
	}
	return "a command"
}

func (s scope) findKubeExec() {
	names := append(s.pathList(s.process.Getenv("KUBECONFIG")), s.inHome(".kube/config"))
	s.eachFile("kubectl", formats.YAML, names, func(name string, settings []setting) {
		for _, set := range settings {
			switch {
			// An anchor can stand outside the users, under any name.
			case set.is("exec", "command"), set.is("command") && len(set.keys) == 2:
				s.add(declared.AccessKubeExec, name, set.line, "logs in to a cluster by running "+programOf(set.value))
			case set.is("auth-provider", "name"):
				s.add(declared.AccessKubeExec, name, set.line, "logs in to a cluster through the auth-provider "+programOf(set.value))
			}
		}
	})
}

func (s scope) findHelpers() {
	s.findRegistryHelpers()
	s.findCommands("AWS", formats.INI, []string{"credential_process"},
		s.variable("AWS_CONFIG_FILE"), s.variable("AWS_SHARED_CREDENTIALS_FILE"), s.inHome(".aws/config"), s.inHome(".aws/credentials"))
	s.findCommands("Vault", formats.HCL, []string{"token_helper"},
		s.variable("VAULT_CONFIG_PATH"), s.variable("BAO_CONFIG_PATH"), s.inHome(".vault"), s.inHome(".bao"))
	s.findClaudeHelpers()
}

// findCommands reports the settings, of the given names, whose value is a command that yields a credential.
func (s scope) findCommands(tool string, format formats.Format, keys []string, names ...string) {
	s.eachFile(tool, format, names, func(name string, settings []setting) { s.addCommands(tool, name, keys, settings) })
}

func (s scope) addCommands(tool, name string, keys []string, settings []setting) {
	for _, set := range settings {
		for _, key := range keys {
			if set.is(strings.ToLower(key)) && strings.TrimSpace(set.value) != "" {
				s.add(declared.AccessCredentialHelper, name, set.line, tool+" gets credentials by running "+programOf(set.value)+" ("+key+")")
			}
		}
	}
}

func (s scope) findRegistryHelpers() {
	names := []string{under(s.dockerFolder(), "config.json"), s.variable("REGISTRY_AUTH_FILE"), s.inRuntime("containers/auth.json"), s.inConfig("containers/auth.json")}
	s.eachFile("Docker", formats.JSON, names, func(name string, settings []setting) {
		for _, set := range settings {
			if set.is("credsstore") || set.is("credhelpers", "*") {
				s.add(declared.AccessCredentialHelper, name, set.line, "gets registry logins by running "+programOf("docker-credential-"+set.value))
			}
		}
	})
}

var claudeHelpers = []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "headersHelper"}

func (s scope) findClaudeHelpers() {
	const tool = "Claude Code"
	moved := s.variable("CLAUDE_CONFIG_DIR")
	names := []string{under(cmp.Or(moved, s.inHome(".claude")), "settings.json"), under(cmp.Or(moved, s.home), ".claude.json")}
	for _, project := range []string{s.home, s.process.Cwd, s.workTree()} {
		names = append(names, under(project, ".claude/settings.json"), under(project, ".claude/settings.local.json"), under(project, ".mcp.json"))
	}
	for _, managed := range []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"} {
		if s.first(tool, managed) {
			names = slices.Concat(names, s.matching(managed, "managed-*.json"), s.matching(under(managed, "managed-settings.d"), "*.json"))
		}
	}
	// The Agent SDK passes settings on the command line, as a file or as JSON.
	for i, argument := range s.process.Argv {
		flag, value, joined := strings.Cut(argument, "=")
		if flag != "--settings" && flag != "--mcp-config" {
			continue
		}
		if !joined && i+1 < len(s.process.Argv) {
			value = s.process.Argv[i+1]
		}
		if strings.HasPrefix(value, "{") {
			s.addCommands(tool, flag, claudeHelpers, s.settings(file{name: flag, text: value}, formats.JSON))
		} else if strings.HasSuffix(value, ".json") { // other programs have these flags too
			names = append(names, s.absolute(value))
		}
	}
	s.findCommands(tool, formats.JSON, claudeHelpers, names...)
}
