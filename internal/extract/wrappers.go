package extract

import (
	"compress/zlib"
	"encoding/base64"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
)

// unwrapped undoes what particular tools wrap a value in.
func unwrapped(e formats.Entry) formats.Entry {
	switch e.Name {
	case "apiKeyHelper": // a command of Claude Code's
		if echoed, ok := strings.CutPrefix(e.Value, "echo "); ok {
			e.Name, e.Guessed = "apiKey", true
			e.Skip(len(e.Value) - len(strings.TrimLeft(echoed, `"' `)))
			e.Value = strings.TrimRight(e.Value, `"' `)
		}
	case "DIRENV_DIFF": // the environment before and after, as JSON
		if packed, err := zlib.NewReader(base64.NewDecoder(base64.URLEncoding, strings.NewReader(e.Value))); err == nil {
			most := limits.Inflation * len(e.Value)
			// One that grows more is left to the rules, which name the gap.
			if document, err := io.ReadAll(io.LimitReader(packed, int64(most))); err == nil && len(document) < most {
				e.Value, e.Source, e.Base64 = string(document), nil, true
			}
		}
	}
	return e
}
