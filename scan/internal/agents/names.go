package agents

import (
	"cmp"
	"strings"

	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/text/display"
)

// NameOf returns the name by which a person knows a process that has been inspected.
// The kernel has only that of its main thread, which Node.js calls "node-MainThread" whatever it runs.
func NameOf(p *procs.Process) string {
	c := commandOf(p)
	switch rt := c.runtime(); {
	case rt != nil:
		return rt.Program()
	case !strings.HasSuffix(p.Name, "MainThread"):
		return p.Name
	case c.interpreter != "" && c.program != "":
		return c.interpreter + " " + display.MaskName(c.name())
	}
	return display.MaskName(cmp.Or(c.interpreter, c.name(), p.Name))
}
