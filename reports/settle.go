package reports

import (
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// A Settler spells the command that would settle a row, or "" if there is none.
type Settler interface {
	ForKey(inventory.Row) string
	ForAccess(inventory.Access) string
}

// settle is not wrapped, as that would keep the command from being pasted.
func (p *page) settle(command func(Settler) string) {
	if p.Settler == nil {
		return
	}
	if line := command(p.Settler); line != "" {
		p.WriteString(indent + p.paint(faint, "To settle: ") + display.Escape(line) + "\n")
	}
}
