package unpack

import (
	"bufio"
	"bytes"
	"crypto"
	_ "crypto/sha1" // the hashes of git's ids
	_ "crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// A tree has only names and ids, and is not searched.
const gitTree = "tree"

// objectID hashes an object as git does. Of one that is cut short, it is the id of no object.
func objectID(hash crypto.Hash, kind string, size int64, content io.Reader) []byte {
	h := hash.New()
	_, _ = fmt.Fprintf(h, "%s %d\x00", kind, size) // a hash does not fail
	_, _ = io.Copy(h, content)
	return h.Sum(nil)
}

// gitObject reads the content of an object of any kind.
func (u *Unpacker) gitObject(kind string, size int64, content io.Reader, id func() []byte, at Place) {
	if kind == gitTree || at.inPart && !u.wants(at.Part) {
		return
	}
	at.Name, at.Size, at.InGit = "/", size, true
	u.read(content, nil, at.named(func() (full, short string) {
		const abbreviated = 12
		digits := hex.EncodeToString(id())
		return kind + " " + digits, kind + " " + digits[:abbreviated]
	}))
}

// gitFault makes no gap of a file that ends early: git is writing it, or was killed while it did.
func (u *Unpacker) gitFault(err error) {
	if !errors.Is(cutShort(err), io.ErrUnexpectedEOF) {
		u.fail(damaged("git object"))
	}
}

// An inflater reads zlib streams, and takes no byte past the end of one.
type inflater struct{ decoder io.ReadCloser }

var zlibInflaters = sync.Pool{New: func() any { return new(inflater) }}

func borrowInflater() (_ *inflater, release func()) {
	z := zlibInflaters.Get().(*inflater)
	return z, func() { zlibInflaters.Put(z) }
}

func (z *inflater) open(raw io.Reader) io.Reader {
	var err error
	if z.decoder == nil {
		z.decoder, err = zlib.NewReader(raw)
	} else {
		err = z.decoder.(zlib.Resetter).Reset(raw, nil)
	}
	if err != nil {
		z.decoder = nil
		return failing(err)
	}
	return z.decoder
}

func isZlib(head []byte) bool {
	const methodAndReserved, deflate, dictionary = 0x8f, 8, 0x20
	return len(head) > 2 && head[0]&methodAndReserved == deflate && head[1]&dictionary == 0 && (int(head[0])<<8|int(head[1]))%31 == 0
}

var looseHeader = regexp.MustCompile(`^(blob|commit|tag|tree) (\d{1,18})\x00`)

// openLoose returns a kind of "" if raw is no loose object.
func (z *inflater) openLoose(raw io.Reader) (kind string, size int64, content io.Reader) {
	const longestHeader = 32
	start, plain := make([]byte, longestHeader), z.open(raw)
	n, _ := io.ReadFull(plain, start) // plain gives its error again
	parts := looseHeader.FindSubmatch(start[:n])
	if parts == nil {
		return "", 0, plain
	}
	size, _ = strconv.ParseInt(string(parts[2]), 10, 64) // it has few enough digits
	return string(parts[1]), size, io.MultiReader(bytes.NewReader(start[len(parts[0]):n]), plain)
}

func isLooseObject(head []byte) bool {
	const longestCodeTable = 512
	if !isZlib(head) {
		return false
	}
	z, release := borrowInflater()
	defer release()
	kind, _, _ := z.openLoose(bytes.NewReader(head[:min(len(head), longestCodeTable)]))
	return kind != ""
}

func (u *Unpacker) looseObject(in input, at Place) remainder {
	defer u.releaseTo(u.held)
	file := u.seekable(in)
	// Only the length of its name tells which hash its repository uses.
	hash := crypto.SHA1
	if len("00"+path.Base(at.Name)) == 2*crypto.SHA256.Size() {
		hash = crypto.SHA256
	}
	z, release := borrowInflater()
	defer release()
	raw, releaseBuffer := buffered(from(file, 0))
	defer releaseBuffer()
	kind, size, plain := z.openLoose(raw)
	content := u.flow(plain, u.gitFault)
	u.gitObject(kind, size, content, func() []byte {
		_, _, again := new(inflater).openLoose(bufio.NewReader(from(file, 0)))
		return objectID(hash, kind, size, u.flow(again, u.gitFault))
	}, at)
	drain(content)
	u.text(raw, at.unnamed())
	return nothing
}
