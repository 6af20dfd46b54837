package formats

import (
	"regexp"
	"strings"
)

// This file reads the formats that have one command a line.

var (
	zshStamp   = regexp.MustCompile(`^: \d+:\d+;`)
	cronSetter = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=\s*(.*)$`)
	cronTimes  = regexp.MustCompile(`^(?:@\w+\s+|(?:\S+\s+){5})`)
)

func readHistory(text string, visit visitor) bool {
	for number, line := range numberedLines(text) {
		if command, ok := strings.CutPrefix(line, "- cmd: "); ok { // fish
			line = unescape(command, `n\`)
		}
		if line[0] == ':' {
			line = zshStamp.ReplaceAllString(line, "")
		}
		readCommand(strings.ReplaceAll(strings.TrimSuffix(line, `\`), "\n", " "), number, visit)
	}
	return true
}

func readFish(text string, visit visitor) bool {
	for number, line := range numberedLines(text) {
		if !strings.HasPrefix(line, "SETUVAR ") {
			readCommand(line, number, visit)
			continue
		}
		name, value, _ := strings.Cut(line, ":")
		visit(variable(name[strings.LastIndexByte(name, ' ')+1:], unescape(value, cEscapes), number))
	}
	return true
}

// crontabReader visits the user of a job, where jobs have one, as an entry called "User".
func crontabReader(namesUser bool) reader {
	return func(text string, visit visitor) bool {
		for number, line := range numberedLines(text) {
			if setter := cronSetter.FindStringSubmatch(line); setter != nil {
				visit(variable(setter[1], unquoted(setter[2], ""), number))
				continue
			}
			command := line[len(cronTimes.FindString(line)):]
			if line[0] == '#' {
				continue
			}
			if end := strings.IndexAny(command, blanks); namesUser && end > 0 {
				visit(Entry{Name: "User", Value: command[:end], Line: number})
				command = command[end:]
			}
			readCommand(strings.ReplaceAll(command, `\%`, "%"), number, visit)
		}
		return true
	}
}
