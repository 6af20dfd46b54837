package sqlite

// maxTreeDepth is above the 20 levels at which SQLite calls a tree corrupt.
const maxTreeDepth = 32

// A treeWalk visits each page of the b-trees once, whatever the pointers say.
type treeWalk struct {
	*reader
	buf []byte
	// onPage returns whether the page's siblings are worth reading too.
	onPage func(p treePage, table uint32) bool
}

// walkSchema walks the schema's tree, for whose pages onPage must call
// readCells, and then every tree named there. Pages are resolved as from from.
func (r *reader) walkSchema(from slot, onPage func(p treePage, table uint32) bool) {
	w := treeWalk{reader: r, buf: r.newPage(), onPage: onPage}
	r.schema.learning = true
	w.walk([]uint32{1}, from, schemaTable, 0)
	r.schema.learning = false
	for _, root := range r.schema.roots {
		w.walk([]uint32{root.page}, from, root.table, 0)
	}
}

func (w treeWalk) walk(siblings []uint32, from slot, table uint32, depth int) {
	wanted := true
	for _, page := range siblings {
		s, ok := w.resolve(page, from)
		if !ok || depth > maxTreeDepth || w.state(s).walked || w.state(s).taken {
			continue
		}
		// The probe keeps pointers past the end of the file from costing memory.
		if !w.read(s, 0, w.buf[:1]) {
			continue
		}
		state := w.mark(s)
		state.walked, state.table = true, table
		if !wanted {
			continue
		}
		if p, ok := w.readTreePage(s, w.buf); ok {
			state.inTree = true
			wanted = w.onPage(p, table)
			w.walk(p.children, from, table, depth+1)
		}
	}
}
