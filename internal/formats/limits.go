package formats

import (
	"errors"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// MaxSize is the size of the largest file that is parsed, unless it is JSON.
const MaxSize = limits.ParseSize

// The errors for a file that may be valid, and is past a limit.
var (
	ErrTooLarge = gapcode.Errorf(gapcode.Limit, "too large to parse")
	ErrTooDeep  = gapcode.Errorf(gapcode.Limit, "nested more than %d levels deep", limits.Nesting)
)

// IsLimit reports whether err is one of those.
func IsLimit(err error) bool { return errors.Is(err, ErrTooLarge) || errors.Is(err, ErrTooDeep) }

// exceeded tells Parse which limit has stopped a reader, and returns false for the reader to return.
// Depth outranks size, which in prose is no gap.
func (v visitor) exceeded(limit error) bool {
	if v.limit != nil && !errors.Is(*v.limit, ErrTooDeep) {
		*v.limit = limit
	}
	return false
}

func tooLarge(format Format, data []byte) bool {
	switch {
	case format == JSON: // its reader has limits of its own
		return false
	case len(data) > MaxSize:
		return true
	case format == Shell, format == Plist && strings.HasPrefix(string(data[:min(len(data), len(binaryPlist))]), binaryPlist):
		return len(data) > limits.TreeSize
	}
	most := limits.ParsedValues
	if format == YAML {
		most = limits.YAMLValues
	}
	return format != Loose && len(data) > most && wordCount(data) > most // Loose keeps nothing
}

// wordCount is about the number of nodes that a parser would make.
func wordCount(data []byte) (count int) {
	inWord := false
	for _, b := range data {
		between := b <= ' ' || b == ',' || b == '='
		if b == '[' || b == '{' || b == '<' || !between && !inWord {
			count++
		}
		inWord = !between
	}
	return count
}

// stoppedAtDepth knows the messages of the YAML and TOML libraries, which have no type for their own limits.
func stoppedAtDepth(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "exceeded max depth") || strings.Contains(err.Error(), "nested"))
}

func (n *node) depth() (deepest int) {
	for i := range n.children {
		deepest = max(deepest, n.children[i].depth()+1)
	}
	return deepest
}
