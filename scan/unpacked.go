package scan

import (
	"bufio"
	"context"
	"io"
	"path"
	"slices"

	"github.com/keysweep/keysweep/scan/internal/unpack"
)

// Unpack visits the plain content of r: r itself, or each thing that is packed in it, with its
// name in an archive. It opens what a sweep opens, within the same limits. Its error never quotes r.
// It is exported for keysweep's other readers, and may change with them.
func Unpack(ctx context.Context, r io.Reader, visit func(member string, content *bufio.Reader)) error {
	unpacker := unpack.New(ctx, 0, new(unpack.Reserve))
	unpacker.Stream("/content", r, func(at unpack.Place, content *bufio.Reader) {
		isHeaders := at.Name == "/" && slices.Contains([]string{"tar", "zip"}, path.Base(at.Packing))
		if member, _ := at.Member(); !isHeaders {
			visit(member, content)
		}
	})
	return unpacker.Close()
}
