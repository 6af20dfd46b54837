package unpack

import (
	"archive/zip"
	"bufio"
	"crypto"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

type visited struct {
	part int64
	// all has the rest of the Place, and the content's hash.
	all    string
	needle bool
}

// readParts reads all of a file if only is nil. It also counts the bytes that were read of it.
func readParts(t *testing.T, name, file string, only []int64) (visits []visited, read int) {
	u := New(t.Context(), int64(len(file)), &Reserve{})
	if only != nil {
		u.Only(only)
	}
	counted := readerAtFunc(func(p []byte, offset int64) (int, error) {
		n, err := strings.NewReader(file).ReadAt(p, offset)
		read += n
		return n, err
	})
	u.File(name, io.NewSectionReader(counted, 0, int64(len(file))), func(at Place, content *bufio.Reader) {
		data, _ := io.ReadAll(content)
		full, short := at.Member()
		all := fmt.Sprintf("%s %s %s %d %t %s %s %.4x", at.Packing, at.Encoding, at.Name, at.Size, at.InGit, full, short, sha256.Sum256(data))
		visits = append(visits, visited{at.Part, all, strings.Contains(string(data), needle)})
	})
	_ = u.Close()
	slices.SortStableFunc(visits, func(a, b visited) int { return int(a.part - b.part) })
	return visits, read
}

type readerAtFunc func([]byte, int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func TestOnlyGivesWhatAFullReadingGivesOfThoseParts(t *testing.T) {
	filler := mint.Hex(200_000)
	tarred, zipped := packtest.Tar("a", filler, "b", text, "c", "x"), packtest.Zip(zip.Deflate, "a", filler, "b", text, "c", "x")
	pack := packOf(crypto.SHA1, func(p *packtest.Pack) {
		p.Blob(zipped)
		p.OnOffset(p.OnOffset(p.Blob("a"), packtest.Delta(1, 1, "b")), packtest.Delta(2, 1, needle))
	})
	for _, c := range append(samples(),
		sample{name: "containers in a row", file: tarred + packtest.Zstd(zipped) + packtest.Gzip(pack) + packtest.Zstd(tarred) + zipped},
		sample{name: "containers in a tar", file: packtest.Tar("a", tarred, "b", zipped, "c", pack, "d", text)},
	) {
		t.Run(c.name, func(t *testing.T) {
			all, _ := readParts(t, "/a", c.file, nil)
			choices := [][]int64{{}}
			for i, v := range all {
				choices = append(choices, []int64{v.part}, []int64{v.part, all[i/2].part})
			}
			for _, only := range slices.CompactFunc(choices, slices.Equal) {
				want := slices.DeleteFunc(slices.Clone(all), func(v visited) bool { return !slices.Contains(only, v.part) })
				if got, _ := readParts(t, "/a", c.file, only); !slices.Equal(got, want) {
					t.Errorf("only %v: got %v, want %v", only, got, want)
				}
			}
		})
	}
}

func TestOnlyReadsLittleOfALargeFile(t *testing.T) {
	filler := mint.Hex(4 << 20)
	pack := packOf(crypto.SHA1, func(p *packtest.Pack) {
		base := p.Blob("a")
		p.Blob(filler)
		p.OnOffset(base, packtest.Delta(1, 1, needle))
	})
	for name, file := range map[string]string{
		"a.tar":    packtest.Tar("a", filler, "b", text, "c", filler),
		"a.zip":    packtest.Zip(zip.Deflate, "a", filler, "b", text, "c", filler),
		"a.tar.gz": packtest.Gzip(packtest.Tar("b", text, "c", filler)),
		fmt.Sprintf("pack-%x.pack", pack[len(pack)-crypto.SHA1.Size():]): pack,
	} {
		t.Run(path.Ext(name), func(t *testing.T) {
			all, _ := readParts(t, name, file, nil)
			want := slices.DeleteFunc(all, func(v visited) bool { return !v.needle })
			if got, read := readParts(t, name, file, []int64{want[0].part}); !slices.Equal(got, want) || read > len(file)/5 {
				t.Errorf("got %v from %d of %d bytes, want %v from under a fifth", got, read, len(file), want)
			}
		})
	}
}
