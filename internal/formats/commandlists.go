package formats

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file reads the formats that have one command a line.

var (
	zshStamp   = regexp.MustCompile(`^: \d+:\d+;`)
	cronSetter = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=\s*(.*)$`)
	cronTimes  = regexp.MustCompile(`^(?:@\w+\s+|(?:\S+\s+){5})`)
)

func readHistory(text string, visit visitor) bool {
	visit = allowing(fixed, visit) // it is a record of what was typed
	for place, line := range numberedLines(text) {
		command := visit.text(strings.TrimSuffix(line, `\`), place.Start)
		if fish := "- cmd: "; strings.HasPrefix(line, fish) {
			command = unescape(command.From(len(fish)), `n\`).Replace("\n", " ")
		} else if line[0] == ':' {
			command = command.From(len(zshStamp.FindString(line)))
		}
		readCommand(command, place.number, visit)
	}
	return true
}

// fishSetter is what comes before the value on a line that only sets a variable, in fish or csh.
var fishSetter = regexp.MustCompile(`^(?:set(?:[ \t]+-[\w-]+)*|setenv)[ \t]+\w+[ \t]+$`)

var (
	fishOpens  = regexp.MustCompile(`(?:^|; *)(?:(?:and|or) +)?(?:if|for|foreach|while|switch|function|begin)\b`)
	fishCloses = regexp.MustCompile(`(?:^|; *)end(?:if|sw)?\b`)
)

func readFish(text string, topLevel visitor) bool {
	depth := 0
	for place, line := range numberedLines(text) {
		visit := topLevel
		if visit.withSites && line[0] != '#' {
			if depth += len(fishOpens.FindAllString(line, -1)) - len(fishCloses.FindAllString(line, -1)); depth != 0 {
				visit = allowing(fixed, visit)
			}
		}
		if strings.HasPrefix(line, "SETUVAR ") {
			name, value, _ := strings.Cut(line, ":")
			site := Site{At: origin.Span{Start: place.End - len(value), End: place.End}, Item: place.Span, cut: spaced}
			visit.entry(variable(name[strings.LastIndexByte(name, ' ')+1:], unescape(visit.text(value, site.At.Start), cEscapes), place.number, site))
			continue
		}
		located := visit.within(visit.text(line, place.Start))
		readCommand(visit.text(line, 0), place.number, visitor{withSites: visit.withSites, limit: visit.limit, entry: func(e Entry) {
			if n := len(e.Words); visit.withSites && n > 2 && e.Words[0].At.Start == 0 {
				if value := e.Words[n-1].At; endsValue(line[value.End:], "#") && fishSetter.MatchString(line[:value.Start]) {
					for i := range e.Words {
						e.Words[i].Item, e.Words[i].cut = origin.Span{Start: 0, End: value.End}, statement
					}
				}
			}
			located.entry(e)
		}})
	}
	return true
}

// crontabReader visits the user of a job, where jobs have one, as an entry called "User".
func crontabReader(namesUser bool) reader {
	return func(text string, visit visitor) bool {
		for place, line := range numberedLines(text) {
			if setter := cronSetter.FindStringSubmatch(line); setter != nil {
				start := place.End - len(setter[2])
				value, size := unquote(visit.text(setter[2], start), "")
				site := Site{At: origin.Span{Start: start, End: start + size}}
				if size == len(setter[2]) {
					site.Item, site.cut = place.Span, spaced
				}
				visit.entry(variable(setter[1], value, place.number, site))
				continue
			}
			command := line[len(cronTimes.FindString(line)):]
			if line[0] == '#' {
				continue
			}
			if end := strings.IndexAny(command, blanks); namesUser && end > 0 {
				start := place.End - len(command)
				visit.entry(Entry{Name: "User", Value: command[:end], Line: place.number, Site: Site{At: origin.Span{Start: start, End: start + end}}})
				command = command[end:]
			}
			// A job must keep a command.
			readCommand(visit.text(command, place.End-len(command)).Replace(`\%`, "%"), place.number, allowing(exact, visit))
		}
		return true
	}
}
