package inventory

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A size is a number of bytes.
type size int64

var sizeForm = regexp.MustCompile(`^(\d{1,9}) ?([km]?)(?:i?b)?$`)

// parseSize takes MB for MiB, as a limit need not be exact.
func parseSize(text string) (size, error) {
	if parts := sizeForm.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		if n, _ := strconv.ParseInt(parts[1], 10, 64); n > 0 {
			return size(n << map[string]int{"k": 10, "m": 20}[parts[2]]), nil
		}
	}
	return 0, errors.New("must be a size, such as 512KiB or 4MiB")
}
