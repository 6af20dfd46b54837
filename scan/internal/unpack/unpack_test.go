package unpack

import (
	"archive/zip"
	"bufio"
	"context"
	"crypto"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

const (
	needle = "the needle in it"
	// bzipped is the needle after "bzip2 -1", as Go cannot write that format.
	bzipped = "\x42\x5a\x68\x31\x31\x41\x59\x26\x53\x59\xc2\xad\x7e\x3a\x00\x00\x07\x11\x80\x40\x00\x06\x65\x04\x00\x20\x00\x31\x0c\x08\x1a\x32\x62\x19\xa2\x32\xab\x12\x94\x7c\x5d\xc9\x14\xe1\x42\x43\x0a\xb5\xf8\xe8"
)

// text is the needle among enough else that it is not stored as it is.
var text = strings.Repeat("the needle is not here\n", 20) + needle

// finder lists "packing member" for each content that has the needle.
func finder(found *[]string) Visitor {
	return func(at Place, content *bufio.Reader) {
		if data, _ := io.ReadAll(content); strings.Contains(string(data), needle) {
			member, _ := at.Member()
			*found = append(*found, strings.TrimSpace(at.Packing+" "+member))
		}
	}
}

func section(file string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return gapcode.Of(err)
}

func packOf(hash crypto.Hash, build func(*packtest.Pack)) string {
	p := &packtest.Pack{Hash: hash}
	build(p)
	return p.String()
}

func withByte(file string, at int, b byte) string { return file[:at] + string([]byte{b}) + file[at+1:] }

func oldTar() string {
	file := []byte(packtest.Tar("a", text))
	clear(file[257:512])
	copy(file[148:], "        ")
	sum := 0
	for _, b := range file[:512] {
		sum += int(b)
	}
	copy(file[148:], fmt.Sprintf("%06o\x00", sum))
	return string(file)
}

type sample struct {
	name, file string
	// want is where the needle is, and gap the code of the fault, if any.
	want, gap string
}

func samples() []sample {
	const start, end = "the needle", " in it"
	blob := func(hash crypto.Hash, content string) string { return "blob " + packtest.ID(hash, "blob", content) }
	sha1, sha256 := crypto.SHA1, crypto.SHA256
	long := text + mint.Hex(600_000)
	cut := func(file string) string { return file[:len(file)*3/4] }
	skippable := "\x5e\x2a\x4d\x18\x02\x00\x00\x00ab"
	deflated, stored := packtest.Zip(zip.Deflate, "a", "x", "b/c", text), packtest.Zip(zip.Store, "a", "", "b", packtest.Zip(zip.Deflate, "c", text))
	chained := packOf(sha1, func(p *packtest.Pack) {
		first := p.OnOffset(p.Blob(start[:4]), packtest.Delta(4, 1, start[4:]))
		p.OnOffset(first, packtest.Delta(len(start), 1, " elsewhere"))
		p.OnOffset(first, packtest.Delta(len(start), 1, end))
	})
	byID := func(p *packtest.Pack) {
		p.OnBlob(start, packtest.Delta(len(start), 1, end))
		p.OnBlob(start[:4], packtest.Delta(4, 1, start[4:]))
		p.Blob(start[:4])
	}
	zstdField := packtest.Field{Flags: packtest.FieldZstd, Payload: packtest.Zstd(text)}
	tornJournal := packtest.Journal(0, packtest.Field{Flags: packtest.FieldZstd, Payload: "\x00\x00\x00\x00\x00"}, zstdField)
	layers := text
	for range limits.ArchiveDepth {
		layers = packtest.Gzip(layers)
	}
	return []sample{
		{"gzip in two members", packtest.Gzip(start) + packtest.Gzip(end), "gzip", ""},
		{"zstd in two frames", packtest.Zstd(start) + packtest.Zstd(end), "zstd", ""},
		{"zstd with skippable frames", skippable + packtest.Zstd(start) + skippable + packtest.Zstd(end), "zstd", ""},
		{"xz in two streams", packtest.XZ(start) + packtest.XZ(end), "xz", ""},
		{"bzip2", bzipped, "bzip2", ""},
		{"lz4 in two frames", packtest.LZ4(start) + packtest.LZ4(end), "lz4", ""},
		{"legacy lz4 with padding", packtest.LegacyLZ4(text) + strings.Repeat("\x00", 100), "lz4", ""},
		{"text after gzip", packtest.Gzip("a") + needle, "gzip", ""},
		{"text after zstd", packtest.Zstd("a") + needle, "zstd", ""},
		{"text after lz4", packtest.LZ4("a") + needle, "lz4", ""},
		{"text after bzip2", "BZh1\x17\x72\x45\x38\x50\x90\x00\x00\x00\x00" + needle, "bzip2", ""},
		{"gzip after zstd and padding", packtest.Zstd("a") + strings.Repeat("\x00", 9) + packtest.Gzip(text), "gzip", ""},
		{"cut gzip", cut(packtest.Gzip(long)), "gzip", gapcode.Damaged},
		{"cut zstd", cut(packtest.Zstd(long)), "zstd", gapcode.Damaged},
		{"cut xz", cut(packtest.XZ(long)), "xz", gapcode.Damaged},
		{"cut lz4", cut(packtest.LZ4(long)), "lz4", gapcode.Damaged},
		{"cut tar", cut(packtest.Tar("a", long)), "tar a", gapcode.Damaged},
		{"cut zip", cut(packtest.Zip(zip.Deflate, "a", long)), "zip a", gapcode.Damaged},
		{"zstd with a window of 2 GiB", zstdMagic + "\x00\xa8\x01\x00\x00", "", gapcode.Limit},
		{"zstd whose second frame has a larger window", packtest.Zstd(text) + zstdMagic + "\x00\xa8\x01\x00\x00", "zstd", gapcode.Limit},
		{"lz4 before a run of legacy magic", packtest.LZ4(text) + strings.Repeat(legacyLZ4Magic, 1000), "lz4", gapcode.Damaged},
		{"as many layers as are opened", layers, strings.Repeat("gzip/", limits.ArchiveDepth-1) + "gzip", ""},
		{"one layer more", packtest.Gzip(layers), "", gapcode.Limit},

		{"tar before POSIX", oldTar(), "tar a", ""},
		{"two tars in a row", packtest.Tar("a", "x") + packtest.Tar("b", packtest.Gzip(text)), "tar/gzip b", ""},
		{"a name in a tar", packtest.Tar(needle, ""), "tar", ""},
		{"zip", deflated, "zip b/c", ""},
		{"zip stored in zip", stored, "zip/zip b!c", ""},
		{"zip in tar in xz", packtest.XZ(packtest.Tar("a.jar", deflated)), "xz/tar/zip a.jar!b/c", ""},
		{"zip with no directory yet", strings.Split(deflated, "PK\x01\x02")[0], "zip b/c", ""},
		{"zip behind a script", "#!/usr/bin/python3\n" + deflated, "zip b/c", ""},
		{"zip with an encrypted entry", withByte(deflated, 6, zipSizeFollows|zipEncrypted), "zip b/c", gapcode.Encrypted},
		{"zip with an unknown method", withByte(deflated, 8, 14), "zip b/c", gapcode.Unsupported},
		{"7z", "7z\xbc\xaf\x27\x1c\x00\x04", "", gapcode.Unsupported},
		{"rar", "Rar!\x1a\x07\x01\x00", "", gapcode.Unsupported},

		{"loose blob", packtest.Loose("blob", text), "git " + blob(sha1, text), ""},
		{"loose tag", packtest.Loose("tag", text), "git tag " + packtest.ID(sha1, "tag", text), ""},
		{"loose tree", packtest.Loose("tree", text), "", ""},
		{"loose blob of SHA-256 in a tar", packtest.Tar(strings.Repeat("a", 62), packtest.Loose("blob", text)), "tar/git " + strings.Repeat("a", 62) + "!" + blob(sha256, text), ""},
		{"blob that is a zip", packtest.Loose("blob", deflated), "git/zip " + blob(sha1, deflated) + "!b/c", ""},
		{"whole blob in a pack of SHA-256", packOf(sha256, func(p *packtest.Pack) { p.Blob(text) }), "git " + blob(sha256, text), ""},
		{"deltas by offset", chained, "git " + blob(sha1, needle), ""},
		{"deltas by id, before their bases", packOf(sha1, byID), "git " + blob(sha1, needle), ""},
		{"deltas by an id of SHA-256", packOf(sha256, byID), "git " + blob(sha256, needle), ""},
		{"pack in gzip", packtest.Gzip(chained), "gzip/git " + blob(sha1, needle), ""},
		{"bundle", "# v2 git bundle\n" + mint.Hex(40) + " HEAD\n\n" + chained, "git " + blob(sha1, needle), ""},
		{"pack that is being written", cut(packOf(sha1, func(p *packtest.Pack) { p.Blob(text); p.Blob(long[len(text):]) })), "git " + blob(sha1, text), ""},
		{"pack that lacks a base", packOf(sha1, func(p *packtest.Pack) { p.OnBlob("a", packtest.Delta(1, 1, needle)) }), "git", gapcode.Unsupported},
		{"damaged pack", withByte(chained, packHeaderSize, 0), "", gapcode.Damaged},
		{"delta for a base of another size", packOf(sha1, func(p *packtest.Pack) { p.OnOffset(p.Blob("a"), packtest.Delta(2, 1, "b")) }), "", gapcode.Damaged},
		{"delta of a GiB", packOf(sha1, func(p *packtest.Pack) { p.OnOffset(p.Blob(long[len(text):]), packtest.Delta(600_000, 2000, "")) }), "", gapcode.Limit},

		{"journal with a plain field", packtest.Journal(0, packtest.Field{Payload: needle}), "journal", ""},
		{"journal with xz", packtest.Journal(0, packtest.Field{Flags: packtest.FieldXZ, Payload: packtest.XZ(text)}), "journal", ""},
		{"journal with lz4", packtest.Journal(0, packtest.Field{Payload: "A=b"}, packtest.LZ4Field(text)), "journal", ""},
		{"compact journal with zstd", packtest.Journal(packtest.Compact, zstdField) + strings.Repeat("\x00", 1000), "journal", ""},
		{"segmented journal", packtest.Journal(packtest.Segmented, zstdField), "journal", ""},
		{"journal with a lost page", packtest.Journal(0) + strings.Repeat("\x00\xff", 2048) + packtest.Journal(0, zstdField)[256:], "journal", ""},
		{"closed journal with a damaged field", tornJournal, "journal", gapcode.Damaged},
		{"open journal with a field half written", withByte(tornJournal, journalStateAt, journalOnline), "journal", ""},
		{"journal of a later format", withByte(packtest.Journal(0, packtest.Field{Payload: needle}), journalFlagsAt, 0x80), "journal", gapcode.Unsupported},
	}
}

func TestFile(t *testing.T) {
	for _, c := range samples() {
		t.Run(c.name, func(t *testing.T) {
			var found []string
			u := New(t.Context(), int64(len(c.file)), &Reserve{})
			u.File("/a", section(c.file), finder(&found))
			if err := u.Close(); strings.Join(found, ", ") != c.want || codeOf(err) != c.gap || u.held != 0 {
				t.Errorf("%.40q: got %q, the fault %v and %d bytes still held; want %q and the gap %q", c.file, found, err, u.held, c.want, c.gap)
			}
		})
	}
}

func TestWhatOnlyStartsAlikeIsNotPacked(t *testing.T) {
	for name, start := range map[string]string{
		"zlib by chance": "x^2 + y^2", "zlib of no git object": packtest.Zlib(text), "gzip's magic": gzipMagic, "zip's magic": zipEntryMagic,
		"bzip2's magic": "BZh9", "lz4's magic": lz4Magic, "legacy lz4's magic": legacyLZ4Magic, "a skippable frame's magic": "P*M\x18",
		"the word PACK": "PACKAGE=", "the journal's magic": journalMagic, "a script": "#!/bin/sh\n",
		"git's index": "DIRC\x00\x00\x00\x02", "a pack's index": "\xfftOc\x00\x00\x00\x02", "a pack's reverse index": "RIDX\x00\x00\x00\x01", "a Debian package": "!<arch>\n",
	} {
		t.Run(name, func(t *testing.T) {
			if IsPacked([]byte(start + strings.Repeat(" and so on", 100))) {
				t.Errorf("%.40q and then text: got packed, want plain", start)
			}
		})
	}
}

func TestValuesOfADatabase(t *testing.T) {
	torn := packtest.Gzip(text)[:20]
	for _, c := range []struct {
		name, value     string
		leftover, whole bool
		want, gap       string
	}{
		{name: "zstd", value: packtest.Zstd(text), whole: true, want: "zstd"},
		{name: "zlib", value: packtest.Zlib(text), whole: true, want: "zlib"},
		{name: "zlib by chance", value: "x^2 + y^2"},
		{name: "text after gzip", value: packtest.Gzip("a") + needle},
		{name: "damaged", value: torn, gap: gapcode.Damaged},
		{name: "damaged and deleted", value: torn, leftover: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found []string
			u := New(t.Context(), 1<<10, &Reserve{})
			whole := u.Blob(Place{}, []byte(c.value), c.leftover, finder(&found))
			if err := u.Close(); whole != c.whole || strings.Join(found, ", ") != c.want || codeOf(err) != c.gap {
				t.Errorf("%.40q: got whole=%t, %q and the fault %v; want %t, %q and the gap %q", c.value, whole, found, err, c.whole, c.want, c.gap)
			}
		})
	}
}

func TestUnusedSpaceIsCarved(t *testing.T) {
	var found []string
	u := New(t.Context(), 1<<10, &Reserve{})
	u.Carve(Place{}, []byte("junk"+zstdMagic+"junk"+packtest.Zstd(text)+"junk"), finder(&found))
	if err := u.Close(); err != nil || !slices.Equal(found, []string{"zstd"}) {
		t.Errorf("a frame among junk: got %q and the fault %v, want it found once with none", found, err)
	}
}

func TestFilesThatGrowTooMuchShareOneReserve(t *testing.T) {
	shared := &Reserve{}
	first, second, modest := New(t.Context(), 1, shared), New(t.Context(), 1, shared), New(t.Context(), 1, shared)
	got := []bool{first.spend(limits.Expansion + limits.Unpacked), second.spend(limits.Expansion), second.spend(1), modest.spend(limits.Expansion)}
	if want := []bool{true, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("all of the reserve, an allowance, a byte more, another allowance: got %v, want %v", got, want)
	}
}

// spentReserve leaves a file only its own allowance.
func spentReserve() *Reserve {
	r := &Reserve{}
	r.spent.Store(limits.Unpacked)
	return r
}

func TestGrowth(t *testing.T) {
	var log strings.Builder
	for hour := range 100 {
		log.WriteString(strings.Repeat(fmt.Sprintf("%s GET /health 200\n", mint.Hex(200)[:40+hour]), 1000))
	}
	bomb := packtest.Zstd(strings.Repeat(packtest.Zstd(strings.Repeat("a", 1<<20)), 1000))
	for _, c := range []sample{
		{"a log that shrinks about 1000 times", packtest.Zstd(log.String() + text), "zstd", ""},
		{"a bomb", packtest.Zstd(text+"\n") + packtest.Gzip(bomb), "zstd", gapcode.Limit},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found []string
			u := New(t.Context(), int64(len(c.file)), spentReserve())
			u.File("/a", section(c.file), finder(&found))
			if err := u.Close(); strings.Join(found, ", ") != c.want || codeOf(err) != c.gap {
				t.Errorf("%d bytes: got %q and the fault %v, want %q and the gap %q", len(c.file), found, err, c.want, c.gap)
			}
		})
	}
}

func TestAnEndedSweepStopsTheUnpacking(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var found []string
	u := New(ctx, 1<<10, &Reserve{})
	u.File("/a", section(packtest.Gzip(text)), finder(&found))
	if err := u.Close(); len(found) > 0 || codeOf(err) != gapcode.Interrupted {
		t.Errorf("got %q and the fault %v, want nothing and an interruption", found, err)
	}
}

// FuzzFile reaches each parser, by its seeds.
func FuzzFile(f *testing.F) {
	for _, c := range samples() {
		if len(c.file) < 8<<10 {
			f.Add(c.file)
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		u := New(t.Context(), int64(len(file)), spentReserve())
		u.File("/a", section(file), finder(new([]string)))
		u.Carve(Place{}, []byte(file), finder(new([]string)))
		if err := u.Close(); codeOf(err) == gapcode.InternalError || codeOf(err) == gapcode.Unreadable || u.held != 0 {
			t.Errorf("%q: got the fault %v and %d bytes still held, want a gap of the format's own and none", file, err, u.held)
		}
	})
}

// FuzzPatch is apart, as few changes to a pack get past the checksum of its delta.
func FuzzPatch(f *testing.F) {
	f.Add([]byte("base"), []byte(packtest.Delta(4, 2, "more")[2:]), uint16(12))
	f.Fuzz(func(_ *testing.T, source, instructions []byte, size uint16) {
		patch(make([]byte, size), source, instructions, new(changeList))
	})
}
