package access

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A gitHelper is a value of credential.helper. url is empty if it is for every remote.
type gitHelper struct {
	file, url, command string
	line               int
}

// A gitConfig collects the helpers of files that are read in turn.
type gitConfig struct {
	scope
	helpers []gitHelper
	files   int
}

// findGitHelpers lets a repository or a variable add helpers but not take the
// account's away, since the agent can run git elsewhere.
func (s scope) findGitHelpers() {
	s.readGitConfigs(cmp.Or(s.variable("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig",
		s.inConfig("git/config"), s.inHome(".gitconfig"), s.variable("GIT_CONFIG_GLOBAL"))
	if dir := cmp.Or(s.variable("GIT_DIR"), under(s.workTree(), ".git")); s.first("repository", dir) {
		// In a linked work tree or a submodule, .git is a file that names the folder.
		if target, ok := strings.CutPrefix(s.read(dir).text, "gitdir:"); ok {
			dir = from(path.Dir(dir), strings.TrimSpace(target))
		}
		common := dir
		if target := strings.TrimSpace(s.read(under(dir, "commondir")).text); target != "" {
			common = from(dir, target)
		}
		s.readGitConfigs(under(common, "config"), under(dir, "config.worktree"))
	}
	s.readGitVariables()
}

func (s scope) readGitVariables() {
	const variable = "GIT_CONFIG_COUNT"
	c := gitConfig{scope: s}
	count, _ := strconv.Atoi(s.process.Getenv(variable))
	if count > limits.AccessRows {
		s.gap(variable, gapcode.Limit, "too many settings to look for access in")
	}
	for i := range min(count, limits.AccessRows) {
		key := strings.ToLower(s.process.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i)))
		c.apply(variable, key, s.process.Getenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i)), 0, 0, false)
	}
	c.report()
}

// workTree returns the top of the repository that the process works in, or "".
func (s scope) workTree() string {
	cwd := s.process.Cwd
	top, known := s.workTrees[cwd]
	for dir := cwd; !known && path.IsAbs(dir) && !s.tooDeep(dir); dir = path.Dir(dir) {
		if s.exists(under(dir, ".git")) {
			top = dir
		}
		known = top != "" || dir == "/"
	}
	s.workTrees[cwd] = top
	return top
}

func (s scope) readGitConfigs(names ...string) {
	if !s.first(append([]string{"git"}, names...)...) {
		return
	}
	c := gitConfig{scope: s}
	for _, name := range names {
		c.include(name, 0, false)
	}
	c.report()
}

func (c *gitConfig) report() {
	for _, helper := range c.helpers {
		command, isShell := strings.CutPrefix(helper.command, "!")
		if !isShell && !path.IsAbs(command) {
			command = "git-credential-" + command
		}
		// That one keeps its logins in a file, where they are keys like any other.
		if program := programOf(command); program != "git-credential-store" {
			c.add(declared.AccessCredentialHelper, helper.file, helper.line, "git gets logins by running "+program)
		}
	}
}

// include reads a file. A conditional one may not apply, so it takes no helper away.
func (c *gitConfig) include(name string, depth int, conditional bool) {
	f := c.read(name)
	if f.name == "" {
		return
	}
	if c.files++; depth > limits.IncludeDepth || c.files > limits.GitFiles {
		c.gap(name, gapcode.Limit, "too many includes")
		return
	}
	var numbers []int
	f.text, numbers = oneSettingPerLine(f.text)
	for _, set := range c.settings(f, formats.INI) {
		if len(set.keys) > 1 {
			c.apply(f.name, strings.Join(set.keys, "."), set.value, numbers[set.line-1], depth, conditional)
		}
	}
}

func (c *gitConfig) apply(name, key, value string, line, depth int, conditional bool) {
	section, _, _ := strings.Cut(key, ".")
	switch last := path.Ext(key); {
	case (section == "include" || section == "includeif") && last == ".path":
		target := from(path.Dir(name), value)
		if strings.HasPrefix(value, "~/") {
			target = c.absolute(value)
		}
		c.include(target, depth+1, conditional || section == "includeif")
	case section == "credential" && last == ".helper":
		url := strings.TrimSuffix(key[len(section):], last)
		switch {
		case len(c.helpers) > limits.AccessRows:
			c.gap(name, gapcode.Limit, "too many credential helpers")
		case value != "":
			c.helpers = append(c.helpers, gitHelper{name, url, value, line})
		case !conditional:
			c.helpers = slices.DeleteFunc(c.helpers, func(h gitHelper) bool { return url == "" || h.url == url })
		}
	}
}

var gitSection = regexp.MustCompile(`^\s*\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`)

// oneSettingPerLine rewrites what git allows and INI does not: a setting beside
// its section, and one that goes on over lines. numbers has each line's old number.
func oneSettingPerLine(text string) (plain string, numbers []int) {
	var out strings.Builder
	continued := false
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", " ").Replace(text), "\n") {
		if !continued {
			for section := gitSection.FindString(line); section != ""; section = gitSection.FindString(line) {
				out.WriteString(section + "\n")
				line, numbers = line[len(section):], append(numbers, i+1)
			}
			if start := strings.TrimSpace(line); start == "" || start[0] == '#' || start[0] == ';' {
				continue
			}
			numbers = append(numbers, i+1)
		}
		// After what may be a comment, the next line is read by itself, so that it cannot be hidden.
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		if continued = backslashes%2 == 1 && !strings.ContainsAny(line, "#;"); continued {
			out.WriteString(line[:len(line)-1])
		} else {
			out.WriteString(line + "\n")
		}
	}
	return out.String(), numbers
}
