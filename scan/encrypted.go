package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/scan/internal/keystore"
)

// The kinds of an encrypted file that could not be opened, and so counts as one key.
const (
	KindSealedCache = "sealed-doppler-cache"
	KindSealedStore = extract.KindSealedStore
)

// standIn gives a sealed file a fingerprint, which changes when the file does.
func standIn(data []byte, kind string) *extract.Result {
	extracted := &extract.Result{}
	extracted.Add(extract.StandIn(data), kind, extract.Location{})
	return extracted
}

// openStore reads an encrypted login file, if its key is at hand.
func (s *sweep) openStore(opened *hostfs.File, file places.File, data []byte) *extract.Result {
	var plaintext []byte
	var ok bool
	switch file.Tool {
	case places.MySQL:
		plaintext, ok = keystore.OpenMySQL(data)
	case runtimes.Gemini.Title:
		plaintext, ok = keystore.OpenGemini(data, s.hostName, s.userName(opened.UID))
	}
	switch {
	case ok:
		return withEncoding(s.pass.Store(file, plaintext), "encrypted")
	case s.pass.discovers():
		return standIn(data, KindSealedStore)
	}
	return nil
}

func withEncoding(extracted *extract.Result, encoding string) *extract.Result {
	for _, found := range extracted.Values {
		for i := range found.Locations {
			found.Locations[i].Encoding = encoding
		}
	}
	return extracted
}

// A cache is a Doppler fallback file. It waits for the end of the first pass,
// when all tokens on the machine are known.
type cache struct {
	*fallback.Fallback
	holder    holder
	standIn   *extract.Result
	plaintext []byte
	err       error
}

func isDopplerCache(file places.File) bool {
	return file.Tool == places.Doppler && strings.Contains(file.Path, "fallback")
}

func (s *sweep) noteCache(v *view, opened *hostfs.File, file places.File, data []byte, whole bool) {
	if !s.pass.discovers() {
		return
	}
	if file.Tool = places.Doppler; file.Role != places.Backup {
		file.Role = places.Cache
	}
	c := &cache{holder: s.fileHolder(v, opened.Path, opened.Info, file), standIn: standIn(data, KindSealedCache)}
	c.Fallback, c.err = fallback.ParseFallback(path.Base(opened.Path), slices.Clone(data))
	if !whole {
		c.err = gapcode.Errorf(gapcode.Limit, "a Doppler cache of more than %d MiB", formats.MaxSize>>20)
	}
	if c.err == nil {
		c.err = s.tally.addCache(c, len(data))
	}
	s.tally.failed(c.holder.gap(), c.err)
}

// openCaches goes round while it opens any, as one cache can hold the token of another.
func (s *sweep) openCaches() {
	caches, opener := s.tally.caches, &fallback.Opener{Clues: s.tally.clues}
	slices.SortFunc(caches, func(a, b *cache) int { return strings.Compare(a.holder.Path, b.holder.Path) })
	for _, scope := range s.DopplerScopes {
		project, config, _ := strings.Cut(scope, "/")
		opener.AddScope(project, config)
	}
	for progress := len(caches) > 0; progress; {
		progress = false
		for _, value := range s.tally.values() {
			if strings.HasPrefix(value.Reveal(), "dp.") {
				opener.AddToken(value)
			}
		}
		// Those that cost one guess go first, lest the others use up the budget.
		for _, named := range []bool{true, false} {
			for _, c := range caches {
				if c.plaintext != nil || opener.Named(c.Fallback) != named {
					continue
				}
				if c.plaintext, c.err = opener.Open(s.ctx, c.Fallback); c.err == nil {
					progress = true
					opener.Merge(&s.readCache(c).Clues)
				}
			}
		}
	}
	for _, c := range caches {
		if c.err != nil {
			s.tally.keep(c.holder, c.standIn)
			s.tally.failed(c.holder.gap(), c.err)
		}
	}
}

func (s *sweep) readCaches() {
	for _, c := range s.tally.caches {
		if c.err == nil {
			s.readCache(c)
		}
	}
}

func (s *sweep) readCache(c *cache) *extract.Result {
	extracted := withEncoding(s.pass.Store(places.File{}, c.plaintext), "encrypted")
	if extracted.Project != "" && extracted.Config != "" {
		c.holder.Doppler = extracted.Project + "/" + extracted.Config
	}
	s.tally.keep(c.holder, extracted)
	return extracted
}
