// Package packtest makes compressed files, archives, git objects and journals for tests.
// All write to memory, which does not fail.
package packtest

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"compress/zlib"
	"crypto"
	_ "crypto/sha1" // the hashes of git's ids
	_ "crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

func compressed[W io.WriteCloser](text string, writer func(io.Writer) W) string {
	var packed strings.Builder
	w := writer(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// Gzip compresses text.
func Gzip(text string) string { return compressed(text, gzip.NewWriter) }

// Zlib compresses text.
func Zlib(text string) string { return compressed(text, zlib.NewWriter) }

// LZ4 compresses text into a frame of small blocks.
func LZ4(text string) string { return lz4With(text, lz4.BlockSizeOption(lz4.Block64Kb)) }

// LegacyLZ4 compresses text as for a kernel.
func LegacyLZ4(text string) string { return lz4With(text, lz4.LegacyOption(true)) }

func lz4With(text string, option lz4.Option) string {
	return compressed(text, func(to io.Writer) *lz4.Writer {
		w := lz4.NewWriter(to)
		_ = w.Apply(option)
		return w
	})
}

// Zstd compresses text.
func Zstd(text string) string {
	return compressed(text, func(to io.Writer) *zstd.Encoder {
		w, _ := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1))
		return w
	})
}

// XZ compresses text.
func XZ(text string) string {
	return compressed(text, func(to io.Writer) *xz.Writer {
		w, _ := xz.WriterConfig{DictCap: 1 << 20}.NewWriter(to)
		return w
	})
}

// Tar takes a name and a content for each member.
func Tar(members ...string) string {
	var packed strings.Builder
	w := tar.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))})
		_, _ = io.WriteString(w, members[i+1])
	}
	_ = w.Close()
	return packed.String()
}

// Zip takes a name and a content for each member. Their sizes follow their data.
func Zip(method uint16, members ...string) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		_, _ = io.WriteString(member, members[i+1])
	}
	_ = w.Close()
	return packed.String()
}

func withHeader(kind, content string) string {
	return fmt.Sprintf("%s %d\x00%s", kind, len(content), content)
}

func sum(hash crypto.Hash, text string) string {
	h := hash.New()
	_, _ = io.WriteString(h, text)
	return string(h.Sum(nil))
}

// Loose returns a loose git object.
func Loose(kind, content string) string { return Zlib(withHeader(kind, content)) }

// ID returns a git object's id, in hexadecimal.
func ID(hash crypto.Hash, kind, content string) string {
	return fmt.Sprintf("%x", sum(hash, withHeader(kind, content)))
}

// A Pack is a git pack that is being made. Each method that adds an entry returns its offset.
type Pack struct {
	Hash    crypto.Hash
	entries []byte
	count   uint32
	last    struct{ plain, packed string }
}

func (p *Pack) next() int { return len("PACK") + 8 + len(p.entries) }

func (p *Pack) add(kind byte, base []byte, content string) int {
	offset, header := p.next(), []byte{kind<<4 | byte(len(content)&0x0f)}
	if rest := len(content) >> 4; rest > 0 {
		header = binary.AppendUvarint([]byte{header[0] | 0x80}, uint64(rest))
	}
	if p.last.packed == "" || p.last.plain != content {
		p.last.plain, p.last.packed = content, Zlib(content)
	}
	p.entries, p.count = append(append(append(p.entries, header...), base...), p.last.packed...), p.count+1
	return offset
}

// Blob adds a whole blob.
func (p *Pack) Blob(content string) int { return p.add(3, nil, content) }

// OnOffset adds a delta on the entry at an offset.
func (p *Pack) OnOffset(base int, delta string) int {
	distance := p.next() - base
	encoded := []byte{byte(distance & 0x7f)}
	for distance >>= 7; distance > 0; distance >>= 7 {
		distance--
		encoded = append([]byte{0x80 | byte(distance&0x7f)}, encoded...)
	}
	return p.add(6, encoded, delta)
}

// OnBlob adds a delta that names its base by its id.
func (p *Pack) OnBlob(base, delta string) int {
	return p.add(7, []byte(sum(p.Hash, withHeader("blob", base))), delta)
}

func (p *Pack) String() string {
	body := string(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), p.count)) + string(p.entries)
	return body + sum(p.Hash, body)
}

// Delta repeats a base of under 16 MiB, and adds a text of under 128 bytes.
func Delta(baseSize, times int, added string) string {
	sizes := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(baseSize)), uint64(baseSize*times+len(added)))
	delta := string(sizes) + strings.Repeat(string([]byte{0xf0, byte(baseSize), byte(baseSize >> 8), byte(baseSize >> 16)}), times)
	if added == "" {
		return delta
	}
	return delta + string(byte(len(added))) + added
}

// The flags of a journal, and those of a field in one.
const (
	Compact   = 1 << 4
	Segmented = 1<<5 | Compact

	FieldXZ   = 1
	FieldLZ4  = 2
	FieldZstd = 4
)

// A Field is a data object of a journal, with its payload as it is stored.
type Field struct {
	Flags   byte
	Payload string
}

// LZ4Field compresses a field in journald's own way.
func LZ4Field(text string) Field {
	block := make([]byte, lz4.CompressBlockBound(len(text)))
	n, _ := lz4.CompressBlock([]byte(text), block, nil)
	return Field{FieldLZ4, string(binary.LittleEndian.AppendUint64(nil, uint64(len(text)))) + string(block[:n])}
}

// Journal returns a closed journal that has only data objects.
func Journal(flags byte, fields ...Field) string {
	const headerSize = 256
	file := make([]byte, headerSize)
	copy(file, "LPKSHHRH")
	file[12] = flags
	binary.LittleEndian.PutUint64(file[88:], headerSize)
	payloadAt := map[byte]int{0: 64, Compact: 72, Segmented: 24}[flags]
	for _, field := range fields {
		size := payloadAt + len(field.Payload)
		object := make([]byte, size+-size&7)
		object[0], object[1] = 1, field.Flags
		binary.LittleEndian.PutUint64(object[8:], uint64(size))
		copy(object[payloadAt:], field.Payload)
		file = append(file, object...)
	}
	return string(file)
}
