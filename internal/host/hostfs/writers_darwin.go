package hostfs

// IsBeingWritten cannot tell on macOS, which has no leases.
func (*File) IsBeingWritten() bool { return false }

// HasNoWriter cannot tell either.
func (*File) HasNoWriter() bool { return false }

// Stamping vouches for no file system, as no mapping can be seen.
func (*File) Stamping() Stamping { return Unstamped }

// HasExtents is for overlays, which macOS does not have.
func (*File) HasExtents() bool { return false }
