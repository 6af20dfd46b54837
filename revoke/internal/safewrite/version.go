package safewrite

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A version stands for a file's content, owner, mode and attributes: a chmod is an edit too.
type version struct {
	Size int64  `json:"size"`
	Sum  string `json:"sum"`
}

func versionOf(meta Meta, content []byte) version {
	sum := startSum(meta)
	sum.Write(content)
	return version{int64(len(content)), hex.EncodeToString(sum.Sum(nil))}
}

func startSum(meta Meta) hash.Hash {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%d %d %d %q\n", meta.UID, meta.GID, meta.Mode, meta.Xattrs) // fmt sorts a map
	return sum
}

// check returns ErrChanged unless file is this version.
func (v version) check(file *os.File) error {
	meta, err := metaOf(file)
	if err != nil {
		return err
	}
	sum := startSum(meta)
	// One byte more shows an append, and a huge file costs no more than that.
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, v.Size+1)); err != nil {
		return failed("read the file", err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != v.Sum {
		return ErrChanged
	}
	return nil
}

// restsAt reports whether p holds this version, and nobody has it open for writing.
func (v version) restsAt(p place) bool {
	file, err := openRegular(p.dir, p.name, unix.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	release, err := holdOffWriters(file)
	if err != nil {
		return false
	}
	defer release()
	return v.check(file) == nil
}
