package sqlite

import (
	"context"
	"io"
)

// ReadDatabase passes every value and all unused space of a database to visit.
func ReadDatabase(context.Context, io.ReaderAt, int64, func(Cell)) error { return errHeader }

// ReadLog does the same for a write-ahead log; its database may be nil.
func ReadLog(context.Context, io.ReaderAt, int64, io.ReaderAt, func(Cell)) error { return errHeader }
