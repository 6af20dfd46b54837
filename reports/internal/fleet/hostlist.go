package fleet

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

var hostName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// ReadHostList reads a list of expected hosts: one name a line, with comments after "#".
func ReadHostList(file string) (names []string, err error) {
	text, err := readText(file, io.Discard)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", file, err)
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		name, _, _ := strings.Cut(line, "#")
		if name = strings.TrimSpace(name); name == "" {
			continue
		} else if !hostName.MatchString(name) {
			return nil, fmt.Errorf("%q, line %d: each line must be one host name", file, i+1)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%q names no host", file)
	}
	return names, nil
}
