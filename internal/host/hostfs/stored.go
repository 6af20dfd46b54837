package hostfs

import "golang.org/x/sys/unix"

// Stored returns about how much of the file's size is on the disk, which leaves out its holes.
func (f *File) Stored() int64 {
	const blockSize, inInode = 512, 4 << 10
	var stat unix.Stat_t
	if f.Size <= inInode || unix.Fstat(f.fd, &stat) != nil {
		return f.Size
	}
	return min(f.Size, stat.Blocks*blockSize+inInode)
}
