package hostfs

// IsBeingWritten cannot tell on macOS, which has no leases.
func (*File) IsBeingWritten() bool { return false }
