package hostfs

import "golang.org/x/sys/unix"

const (
	searchOnly     = unix.O_PATH
	keepAccessTime = unix.O_NOATIME
)

// Magic numbers that x/sys lacks.
const (
	configfsMagic = 0x62656570
	fusectlMagic  = 0x65735543
	mqueueMagic   = 0x19800202
	rpcPipeMagic  = 0x67596969
)

// Medium says what sort of file system the file is on.
func (f *File) Medium() Medium {
	var stat unix.Statfs_t
	if err := Retry(func() error { return unix.Fstatfs(f.fd, &stat) }); err != nil {
		return Disk // reading it will show what is wrong
	}
	switch uint32(stat.Type) {
	case unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC, unix.DEVPTS_SUPER_MAGIC,
		unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.SECURITYFS_MAGIC, unix.SELINUX_MAGIC, unix.BPF_FS_MAGIC, unix.NSFS_MAGIC,
		unix.PSTOREFS_MAGIC, unix.EFIVARFS_MAGIC, unix.BINFMTFS_MAGIC, configfsMagic, fusectlMagic, mqueueMagic, rpcPipeMagic:
		return Pseudo
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC,
		unix.AFS_FS_MAGIC, unix.AFS_SUPER_MAGIC, unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC:
		return Network
	case unix.OVERLAYFS_SUPER_MAGIC, unix.SQUASHFS_MAGIC:
		return Image
	case unix.TMPFS_MAGIC, unix.RAMFS_MAGIC:
		return Memory
	}
	return Disk
}
