package formats

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"strings"
)

func namesOf(lists map[Format]string) map[string]Format {
	formats := map[string]Format{}
	for format, list := range lists {
		for name := range strings.FieldsSeq(list) {
			formats[name] = format
		}
	}
	return formats
}

// plainText marks the names whose contents are not to be guessed at.
const plainText Format = "text"

var (
	byName = namesOf(map[Format]string{
		Dotenv: ".env .flaskenv .dev.vars env environment .pam_environment .secrets",
		Shell: `.envrc .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile profile bash.bashrc bashrc .zshrc .zshenv
			.zprofile .zlogin zshrc zshenv zprofile .kshrc .xsessionrc .xprofile .exports .aliases rc.local envvars`,
		Fish:      "fish_variables .cshrc .tcshrc",
		History:   ".bash_history .zsh_history .sh_history .ash_history .zhistory .histfile .history fish_history shell_history",
		INI:       "dockerfile containerfile .gitconfig .npmrc .yarnrc .s3cfg .curlrc .wgetrc .msmtprc .muttrc .tmux.conf",
		HCL:       ".terraformrc .tofurc",
		YAML:      "kubeconfig admin.conf kubelet.conf",
		plainText: "makefile nsswitch.conf pam.conf",
	})
	byExtension = namesOf(map[Format]string{
		Dotenv: ".env", Shell: ".sh .bash .zsh .ksh", Fish: ".fish .csh", Crontab: ".cron .crontab",
		JSON: ".json .jsonc .json5 .tfstate .code-workspace", YAML: ".yaml .yml .kubeconfig", TOML: ".toml", Plist: ".plist",
		INI: ".ini .cfg .cnf .conf .properties .nmconnection", HCL: ".hcl .tfvars .tf .nomad",
		Unit: ".service .socket .timer .mount .container",
		plainText: `.py .js .mjs .cjs .jsx .ts .tsx .go .rs .rb .pl .pm .php .java .kt .c .h .cc .cpp .s .cs .swift .lua .mk .bat .ps1
			.md .rst .html .css .svg .map .po .jsonl .ndjson .log .lock .ipynb`,
	})
	byFolder = namesOf(map[Format]string{Dotenv: "environment.d sysconfig default", Shell: "profile.d", CronDir: "cron.d", Crontab: "crontabs"})

	unitDropIn = regexp.MustCompile(`(?:^|\.)(?:service|socket|timer|conf)\.d$`)
	// These look at the first line that is no comment.
	openings = []struct {
		format Format
		line   *regexp.Regexp
	}{
		{Dotenv, regexp.MustCompile(`^(?:export +\w+|[A-Z_][A-Z0-9_]* ?)=`)},
		{Unit, regexp.MustCompile(`^\[(?:Unit|Service)\]$`)},
		{INI, regexp.MustCompile(`^\[[A-Za-z][\w ."-]*\]$|^[\w.-]+ ?=`)},
		{JSON, regexp.MustCompile(`^(?:\{|\[ *(?:$|[{"]))`)},
		{YAML, regexp.MustCompile(`^(?:apiVersion: |---$|[\w-]+:$)`)},
	}
	shebang = regexp.MustCompile(`^#!.*\b(?:ba|da|z|k|a)?sh\b`)
)

// Detect returns the format of the file at name, which starts with head, or ""
// if it has none that Parse reads.
func Detect(name string, head []byte) Format {
	if bytes.HasPrefix(head, []byte(binaryPlist)) {
		return Plist
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return ""
	}
	format := named(strings.ToLower(name))
	switch script := bytes.HasPrefix(head, []byte("#!")); {
	case script && shebang.Match(head):
		return Shell
	case script, format == plainText:
		return ""
	case format == "" || format == INI:
		// Any syntax can be called ".conf".
		if guess := byOpening(head); guess != "" {
			return guess
		}
	}
	return format
}

// IsShellStartUp reports whether a shell loads the file at name, as it does a .bashrc or what is
// in profile.d. An installer, which only its extension shows to be shell, is not such a file.
func IsShellStartUp(name string) bool {
	name = strings.ToLower(name)
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return named(name) == Shell &&
		(byName[path.Base(name)] == Shell || byName[stem] == Shell || byFolder[path.Base(path.Dir(name))] == Shell)
}

func named(name string) Format {
	base, folder := path.Base(name), path.Base(path.Dir(name))
	extension := path.Ext(base)
	switch {
	case name == "/etc/crontab":
		return CronDir
	case byName[base] != "":
		return byName[base]
	case extension == ".conf" && unitDropIn.MatchString(folder) && strings.Contains(name, "/systemd/"):
		return Unit
	case byFolder[folder] != "" && (byExtension[extension] == "" || extension == ".conf") && (folder != "default" || strings.HasPrefix(name, "/etc/")):
		return byFolder[folder]
	case byExtension[extension] == "" && (strings.HasPrefix(base, ".env") || strings.Contains(base, ".env.")):
		return Dotenv
	}
	return byExtension[extension]
}

func byOpening(head []byte) Format {
	for _, line := range numberedLines(lineEnds.Replace(string(head))) {
		if line[0] == '#' || line[0] == ';' {
			continue
		}
		for _, opening := range openings {
			if opening.line.MatchString(line[:min(len(line), 100)]) {
				return opening.format
			}
		}
		break
	}
	return ""
}

// OfAgentConfig returns the format in which a runtime reads a config of that name.
func OfAgentConfig(name string) Format {
	return cmp.Or(map[string]Format{".toml": TOML, ".yaml": YAML, ".yml": YAML}[path.Ext(name)], JSON)
}
