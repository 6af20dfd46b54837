//go:build hostile

package hostile_test

import (
	"archive/zip"
	"crypto"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

// bombOf is three layers round a terabyte of lines, for a format whose streams can be joined.
func bombOf(compress func(string) string) func(*machine) {
	return file("bomb", func() string {
		return packtest.Gzip(strings.Repeat(packtest.Gzip(strings.Repeat(compress(fill(16<<20, "a line\n")), 256)), 256))
	})
}

func bzipped(text string) string {
	command := exec.Command("bzip2")
	command.Stdin = strings.NewReader(text)
	packed, _ := command.Output() // without it there is no bomb, and the trial fails
	return string(packed)
}

func gitPack(build func(*packtest.Pack)) func(*machine) {
	return file("a.pack", func() string {
		p := &packtest.Pack{Hash: crypto.SHA1}
		build(p)
		return p.String()
	})
}

func copies(count int, content func() string) func(*machine) {
	return func(m *machine) {
		same := content()
		for i := range count {
			m.Write(fmt.Sprint(home, i), same)
		}
	}
}

// xzWithWindow declares another dictionary than it needs.
func xzWithWindow(bits byte) string {
	const block, filterProperty, checksum = 12, 16, 20
	stream := []byte(packtest.XZ("a line\n"))
	stream[filterProperty] = bits
	binary.LittleEndian.PutUint32(stream[checksum:], crc32.ChecksumIEEE(stream[block:checksum]))
	return string(stream)
}

var packedTrials = []trial{
	{"packed-zstd-bomb", bombOf(packtest.Zstd), "grows"},
	{"packed-xz-bomb", bombOf(packtest.XZ), "grows"},
	{"packed-bzip2-bomb", bombOf(bzipped), "grows"},
	{"packed-lz4-bomb", bombOf(packtest.LZ4), "grows"},
	{"packed-legacy-lz4-bomb", bombOf(packtest.LegacyLZ4), "grows"},
	{"packed-xz-huge-window", copies(100, func() string { return xzWithWindow(40) }), "window"},
	{"packed-xz-large-windows", copies(100, func() string { return xzWithWindow(30) }), ""},
	{"packed-zstd-large-windows", copies(100, func() string { return "\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00a" }), ""},
	{"packed-zip-bomb", file("a.zip", func() string {
		content := fill(16<<20, "a line\n")
		for range 3 {
			one := packtest.Zip(zip.Deflate, "a", content)
			content = strings.Repeat(one, 100)
		}
		return content
	}), "grows"},
	{"packed-zip-overlap", file("a.zip", func() string {
		entry, directory, _ := strings.Cut(packtest.Zip(zip.Deflate, "a", fill(64<<20, "a line\n")), "PK\x01\x02")
		listing, _, _ := strings.Cut(directory, "PK\x05\x06")
		return entry + strings.Repeat("PK\x01\x02"+listing, 60_000) + directory[len(listing):]
	}), ""},
	{"packed-git-delta-bomb", gitPack(func(p *packtest.Pack) {
		base := p.Blob(fill(1<<20, "a line.\n"))
		for range 100 {
			p.OnOffset(base, packtest.Delta(1<<20, 400, ""))
		}
	}), "grows"},
	{"packed-git-long-chain", gitPack(func(p *packtest.Pack) {
		last := p.Blob(fill(1<<10, "a line.\n"))
		for range 500_000 {
			last = p.OnOffset(last, packtest.Delta(1<<10, 1, ""))
		}
	}), ""},
	{"packed-journal-bomb", file("a.journal", func() string {
		field := packtest.Field{Flags: packtest.FieldZstd, Payload: packtest.Zstd(fill(64<<20, "a line\n"))}
		return packtest.Gzip(packtest.Journal(0) + strings.Repeat(packtest.Journal(0, field)[256:], 1000))
	}), "grows"},
	{"packed-before-a-hole", func(m *machine) {
		m.Write(home+"a.gz", packtest.Gzip("a line\n"))
		m.Must(os.Truncate(m.Path(home+"a.gz"), 1<<40))
	}, "grows"},
}
