package places

import (
	"bytes"
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
)

var (
	compressedMagic = []string{"\x1f\x8b\x08", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\xfd7zXZ\x00", "BZh9", "7z\xbc\xaf", "\x04\x22\x4d\x18"}
	programMagic    = []string{
		"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90", "\x00asm", "!<arch>\n", "GGUF",
		"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "OggS", "ID3", "fLaC", "\x1a\x45\xdf\xa3", "wOF2",
	}
)

// SkippedFile says as what a file's contents are not searched, or "" if they
// are. It judges by the first bytes, and never by the name alone.
func SkippedFile(size int64, head []byte) (what string, readAnyway bool) {
	startsWith := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	if slices.ContainsFunc(compressedMagic, startsWith) {
		return Compressed, size <= limits.MediaSize // a zip may store its files plainly
	}
	if size <= limits.MediaSize || len(head) < 32 {
		return "", true
	}
	const coreDump = 4
	video := string(head[4:8]) == "ftyp"
	weights := bytes.HasPrefix(head[4:], []byte("\x00\x00\x00\x00{\"")) // safetensors
	if video || weights || slices.ContainsFunc(programMagic, startsWith) && (!startsWith("\x7fELF") || head[16] != coreDump) {
		return Programs, false
	}
	return "", true
}
