package extract

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// shortOptions lists the programs that take a secret after a letter or a verb.
// The value of a joined one follows it without a space.
var shortOptions = []struct {
	programs, option, name string
	joined                 bool
}{
	{"mysql mysqldump mysqladmin mariadb mariadb-dump", "-p", "password", true},
	{"sshpass", "-p", "password", true},
	{"sshpass login mongo mongosh mongodump twine", "-p", "password", false},
	{"redis-cli valkey-cli", "-a", "password", false},
	{"mosquitto_pub mosquitto_sub sqlcmd", "-P", "password", false},
	{"ldapsearch ldapmodify ldapadd", "-w", "password", false},
	{"vault bao", "login", "token", false},
}

var (
	// setters are followed by a name and then its value.
	setters = strings.Fields("set setenv set-environment config env export proxy_set_header fastcgi_param uwsgi_param requestheader")
	shells  = strings.Fields("sh bash dash zsh ash su runuser")
	// loginTakers take "user:password" after an option.
	loginTakers = []string{"curl"}

	wordName   = regexp.MustCompile(`^[\w./:@-]{1,128}$`)
	namedWord  = regexp.MustCompile(`^(-{0,2}` + assignedName + `)=`)
	formPair   = regexp.MustCompile(`&[a-z_]{2,}=`)
	headerWord = regexp.MustCompile(`^([A-Za-z][\w-]{0,63}): ?`)
)

// assignedName is what may stand before the "=" in a word.
const assignedName = `[A-Za-z_][\w.-]{0,127}`

// curlLogin starts the form in which the rules know a login.
const curlLogin = "curl -u `"

// mostPrograms is how many words may be wrappers, before the program.
const mostPrograms = 12

func isScriptOption(word string) bool {
	return strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c")
}

func isLoginOption(word string) bool { return word == "-u" || word == "--user" }

// A command is a list of words, read from the left.
type command struct {
	// programs are the base names of the first words: a wrapper may come before the program.
	programs    []string
	afterSetter bool
	previous    string
	// awaited is the name of a secret that an option or standard input is yet to give.
	awaited string
}

func (c *command) runs(names ...string) bool {
	return slices.ContainsFunc(c.programs, func(program string) bool { return slices.Contains(names, program) })
}

// words reads a command, or a list of strings that may be one.
func (r *entryReader) words(list formats.Entry) {
	var c command
	if list.FirstWord > 0 {
		c = r.lastCommand
	}
	for i, word := range list.Words {
		if c.previous == formats.HereString && c.awaited == "" { // it can be any text, so it is searched as that
			c.previous = word.Value
			continue
		}
		whole := formats.Entry{Value: word.Value, Expands: word.Expands || c.isPattern(word.Value), Line: word.Line, Stored: list.Stored, Site: word.Site}
		if len(list.Path) > 0 {
			whole.Path = append(slices.Clip(list.Path), "["+strconv.Itoa(list.FirstWord+i)+"]")
		}
		e := whole
		if c.name(&e, list.Name); e.Path == nil && e.Name != "" {
			e.Path = []string{e.Name}
		}
		// What follows a space in NAME=value may be a command.
		e.Guessed = e.Guessed || setsSecret(e, word.Value) && strings.ContainsAny(e.Value, " \t\n")
		r.result.Clues.AddSetting(c.optionOf(e), e.Value, c.runs("doppler"))
		r.pointerInWord(e, list.Name, &c)
		switch {
		case isScriptOption(c.previous) && c.runs(shells...):
			r.search(e, r.within(e, formats.Shell))
		case isLoginOption(c.previous) && c.runs(loginTakers...):
			var known origin.Builder
			known.Add(origin.Text{String: curlLogin}, e.Text(), origin.Text{String: "`"})
			e.Name = ""
			e.SetText(known.Text())
			r.value(e)
		case r.longWord(&c, e, whole, i == len(list.Words)-1):
		case e.Variable:
			r.entry(e)
		case e.Name != "" || len(e.Value) >= 12:
			r.value(e)
		}
		folder, program := path.Split(word.Value)
		if len(c.programs) < mostPrograms && (list.FirstWord+i == 0 || folder == "" || strings.HasSuffix(folder, "bin/")) && (c.previous == "--" || !strings.HasPrefix(c.previous, "-")) {
			c.programs = append(c.programs, program)
		}
		if word.Value == "--password-stdin" || word.Value == "--with-token" || c.afterSetter && classify.IsEnvName(word.Value) {
			c.awaited = strings.TrimSuffix(strings.TrimPrefix(word.Value, "--with-"), "-stdin")
		}
		c.previous = word.Value
		c.afterSetter = c.afterSetter || slices.Contains(setters, strings.ToLower(word.Value))
	}
	r.lastCommand = c
}

// optionOf returns the name of a word, or else the word before it.
func (c *command) optionOf(e formats.Entry) string {
	if e.Name != "" {
		return e.Name
	}
	return c.previous
}

// name works out what a word is called, and cuts the name off its value.
func (c *command) name(e *formats.Entry, listName string) {
	isOption := strings.HasPrefix(e.Value, "-")
	for _, short := range shortOptions {
		joined := strings.HasPrefix(e.Value, short.option)
		if (short.joined && joined || !short.joined && c.previous == short.option && !isOption) && c.runs(strings.Fields(short.programs)...) {
			if short.joined {
				e.Skip(len(short.option))
			}
			if !namedWord.MatchString(e.Value) || short.name == "password" {
				e.Name = short.name
				return
			}
		}
	}
	afterOption := strings.HasPrefix(c.previous, "-") && len(c.previous) > 2 && !strings.Contains(c.previous, "=")
	afterName := !isOption && (afterOption || c.afterSetter) && wordName.MatchString(c.previous)
	pair, header := namedWord.FindStringSubmatch(e.Value), []string(nil)
	if c.previous == "-H" || c.previous == "--header" {
		header = headerWord.FindStringSubmatch(e.Value)
	}
	// The "=" of a base64 token is padding, and a form's body has several pairs.
	if pair != nil && (strings.Trim(e.Value[len(pair[0]):], "=") == "" || !classify.IsEnvName(pair[1]) && formPair.MatchString(e.Value)) {
		pair = nil
	}
	switch {
	case c.awaited != "" && (c.previous == formats.Piped || c.previous == formats.HereString || c.previous == "--body" || c.previous == "-b"):
		e.Name = c.awaited
	case c.previous == "--password" && c.runs("psql", "pg_dump", "mysql", "mariadb"): // it only asks them to prompt
	case header != nil:
		e.Name = header[1]
		e.Skip(len(header[0]))
	case afterName && (classify.Name(c.previous) == classify.Password || pair == nil && (afterOption || classify.Name(c.previous) != classify.None)):
		e.Name = c.previous
	case pair != nil:
		e.Name, e.Variable = pair[1], classify.IsEnvName(pair[1])
		e.Skip(len(pair[0]))
		// Aider's "api-key" takes provider=key.
		if (listName == "api-key" || c.previous == "--api-key") && classify.Name(e.Name) == classify.None {
			e.Name = "api-key"
		}
	case afterName && classify.IsEnvName(c.previous) && !slices.Contains(setters, strings.ToLower(c.previous)):
		e.Name = c.previous
	case classify.Name(listName) != classify.None:
		e.Name = listName
	}
	e.Variable = e.Variable || c.afterSetter && classify.IsEnvName(e.Name)
}
