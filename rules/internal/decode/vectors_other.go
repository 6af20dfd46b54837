//go:build !amd64 || purego

package decode

func (*Text) unescapeVectors(_ []byte, at int) int { return at }

func nextSuspectInVectors(_ []byte, from int) (int, bool) { return from, false }

func skipWordsInVectors(_ []byte, at int) int { return at }

func skipTextInVectors(_ []byte, at int) int { return at }

func (*Strings) narrowVectors(_ []byte, at int) int { return at }
