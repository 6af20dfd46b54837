package index

// Parts say where in a large file something was found, so that one key does not cost a reading of all the rest.
// They are never changed once they are put.
type Parts struct {
	// File is the state of the file that they describe.
	File Key
	// Chunks are those of a text, in order.
	Chunks []Chunk
	// Members are those of a packed file in which something was found. Search found nothing in the others.
	Members []int64
	Search  Search

	met bool
}

// A Chunk is a piece of a long text.
type Chunk struct {
	// Digest tells whether it is the same after the file has changed.
	Digest Digest
	Lines  int32
	Search Search
}

// A Digest is a keyed hash of some bytes. The zero Digest matches nothing.
type Digest [16]byte

// DigestOf costs a small part of what a search does. A temporary index makes none, as it seldom sees a file change.
//
// It is GMAC, with one nonce for all. That is safe because digests are stored only encrypted.
func (x *Index) DigestOf(text []byte) (digest Digest) {
	if x.hasher != nil {
		x.hasher.Seal(digest[:0], make([]byte, x.hasher.NonceSize()), nil, text)
	}
	return digest
}

// Parts returns those of the file at a place, in whatever state it last was, or nil. It keeps them for the next sweep.
func (x *Index) Parts(place Key) *Parts {
	x.mu.Lock()
	defer x.mu.Unlock()
	parts := x.parts[place]
	if parts != nil {
		parts.met = true
	}
	return parts
}

// PutParts replaces those of a place, or with nil drops them.
func (x *Index) PutParts(place Key, parts *Parts) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if delete(x.parts, place); parts != nil {
		parts.met, x.parts[place] = true, parts
	}
}
