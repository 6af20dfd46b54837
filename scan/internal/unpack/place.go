package unpack

import (
	"path"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/limits"
)

// A Place says where in a file some content is.
type Place struct {
	// Packing has the formats round it, outermost first and joined with "/".
	// Encoding is the innermost of those that changed its bytes.
	Packing, Encoding string
	// Name is a path that may tell its syntax.
	Name string
	// Size is what its archive says of it, or 0.
	Size int64
	// InGit says that it is a git object, or within one.
	InGit bool
	// Part stands for the member of the outermost tar, zip or git pack that it
	// lies in, and is the same in each reading of the same bytes. It is 0 for all
	// that lies in none, such as an archive's names, or a file that is one stream.
	Part int64

	// inPart says that Part is settled, whatever containers lie within.
	inPart bool
	// member is put off, since a git object's id is costly and seldom needed.
	member func() (full, short string)
	// empty is set only for the plain content of a pack's object.
	empty *bool
	depth int
	visit Visitor
}

// Member returns the members that lead to the content, joined with "!", and a
// short name for the last. It may be called only during the visit.
func (p Place) Member() (full, short string) {
	if p.member == nil {
		return "", ""
	}
	return p.member()
}

func (p Place) within(f *format) Place {
	p.Packing, p.Size, p.depth = path.Join(p.Packing, f.name), 0, p.depth+1
	if p.empty = nil; !f.storesPlainly {
		p.Encoding = f.name
	}
	return p
}

// entry returns the place of a file in an archive.
func (p Place) entry(name string, size int64) Place {
	p.Name, p.Size = path.Join("/", name), size
	if len(name) > limits.PathSize { // not cut, as half a key in it would escape the mask
		name = "(a long name)"
	}
	return p.named(func() (string, string) { return name, name })
}

func (p Place) named(name func() (full, short string)) Place {
	outer := p
	p.member = sync.OnceValues(func() (string, string) {
		full, short := name()
		if before, _ := outer.Member(); before != "" {
			full = strings.Join([]string{before, full}, "!")
		}
		return full, short
	})
	return p
}

// unnamed returns the place of what an archive has besides its files.
func (p Place) unnamed() Place {
	p.Name = "/"
	return p
}
