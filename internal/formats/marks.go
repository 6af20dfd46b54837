package formats

import "bytes"

// IsTar reports whether a file that starts with head is a POSIX or GNU tar archive.
func IsTar(head []byte) bool {
	const markAt = 257
	mark := head[min(markAt, len(head)):]
	return bytes.HasPrefix(mark, []byte("ustar\x00")) || bytes.HasPrefix(mark, []byte("ustar  \x00"))
}

// IsUTF16 reports whether head starts with a byte order mark of UTF-16.
func IsUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}
