package extract

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A half says nothing alone, and can make a secret together with the other half of its kind at the same place.
// A cut can leave the two in different pieces, where neither parse sees that.
//
// Only an object or list of more than 224 KiB is divided. The pairs that make that a gap are a
// secret's "name" and a "value", a program and its password option, and a Kubernetes Secret and
// over 64 KiB of "data".
type half struct {
	kind     halfKind
	isSecond bool
	// place is a hash of the path of the object or the list, without positions, since those start again in each piece.
	place uint64
}

type halfKind int

const (
	nameAndValue     halfKind = iota // {"name": ..., "value": ...}
	programAndOption                 // ["mysql", ..., "-p..."]
	optionAndValue                   // [..., "--password", ...]
	secretAndData                    // a Kubernetes Secret's kind, and its data
)

// halves are those of all the pieces of a source.
type halves map[half]bool

func (all halves) haveAPair() bool {
	for h := range all {
		if h.isSecond = !h.isSecond; all[h] {
			return true
		}
	}
	return false
}

// pieceEdges finds the halves in the objects and lists that one piece starts or ends within.
type pieceEdges struct {
	first []string
	// open are the halves of the objects that the latest entry is within.
	open       []openHalf
	found      halves
	dataInARow int
}

type openHalf struct {
	half
	within []string
}

func (p *pieceEdges) note(e formats.Entry) {
	if p.found == nil {
		p.first, p.found = slices.Clone(e.Path), halves{}
		if e.Words != nil {
			p.keep(openHalf{half{kind: optionAndValue, isSecond: true}, e.Path})
		}
		if slices.ContainsFunc(e.Words, isSecretOption) {
			p.keep(openHalf{half{kind: programAndOption, isSecond: true}, e.Path})
		}
	}
	for len(p.open) > 0 && !formats.IsWithin(e.Path, p.open[len(p.open)-1].within) {
		if ended := p.open[len(p.open)-1]; ended.kind == nameAndValue && formats.IsWithin(p.first, ended.within) {
			p.keep(ended)
		}
		p.open = p.open[:len(p.open)-1]
	}
	switch last := len(e.Path) - 1; {
	case len(e.Words) > 0:
		p.noteList(e)
	case last < 0:
	case formats.IsPairName(e.Path[last]) && classify.Name(e.Value) != classify.None:
		p.add(half{kind: nameAndValue}, e.Path[:last])
	case formats.IsPairValue(e.Path[last]) && e.Name == e.Path[last]:
		p.add(half{kind: nameAndValue, isSecond: true}, e.Path[:last])
	}
	p.noteSecretParts(e)
}

func (p *pieceEdges) add(h half, within []string) {
	if !slices.ContainsFunc(p.open, func(open openHalf) bool { return open.half == h && len(open.within) == len(within) }) {
		p.open = append(p.open, openHalf{h, slices.Clone(within)})
	}
}

var placeSeed = maphash.MakeSeed()

func (p *pieceEdges) keep(h openHalf) {
	h.place = maphash.String(placeSeed, formats.Field(formats.WithoutPositions(h.within)))
	p.found[h.half] = true
}

// end returns the piece's halves.
func (p *pieceEdges) end() halves {
	for _, h := range p.open {
		p.keep(h)
	}
	return p.found
}

func (p *pieceEdges) noteList(e formats.Entry) {
	if last := e.Words[len(e.Words)-1].Value; strings.HasPrefix(last, "-") && classify.Name(last) != classify.None {
		p.add(half{kind: optionAndValue}, e.Path)
	}
	if slices.ContainsFunc(e.Words[:min(len(e.Words), mostPrograms)], hasSecretOptions) {
		p.add(half{kind: programAndOption}, e.Path)
	}
}

// noteSecretParts goes by no place, since YAML's documents all have the same.
func (p *pieceEdges) noteSecretParts(e formats.Entry) {
	if strings.EqualFold(e.Name, "kind") && e.Value == "Secret" {
		p.found[half{kind: secretAndData}] = true
	}
	if n := len(e.Path); n < 2 || e.Path[n-2] != "data" && e.Path[n-2] != "stringData" {
		p.dataInARow = 0
	} else if p.dataInARow += len(e.Value); p.dataInARow > limits.PieceSize/4 {
		p.found[half{kind: secretAndData, isSecond: true}] = true
	}
}
