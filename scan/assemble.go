package scan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// result turns the tally into a Result. This is where values are left behind.
func (s *sweep) result() *Result {
	t := s.tally
	defer t.lock()()
	m := s.newMask(append(t.distinctValues(), s.Own...))
	result := &Result{Host: m.path(s.hostName), KeyID: secret.KeyID(s.FingerprintKey)}
	var leftOut int
	result.Readers, result.SkipReaders = t.readers, t.skipReaders
	own := t.ownTokens()
	result.Keys, leftOut = s.keys(m, own)
	for gap := range t.gaps {
		if gap.Path = m.path(gap.Path); gap.PID != 0 && s.live.table != nil && s.live.table.ByPID[gap.PID] != nil {
			gap.Unit = m.path(s.live.table.ByPID[gap.PID].Unit)
		}
		result.Gaps = append(result.Gaps, gap)
	}
	slices.SortFunc(result.Gaps, func(a, b Gap) int {
		return cmp.Or(a.PID-b.PID, strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	if s.live.table != nil {
		for _, p := range s.live.table.Sorted() {
			result.Processes = append(result.Processes, Process{p.PID, p.Parent, m.label(p.Name), s.userName(p.UID), m.path(p.Unit), p.StartTicks})
		}
	}
	for _, agent := range t.agents {
		result.Agents = append(result.Agents, m.agent(agent))
	}
	for _, access := range t.access {
		result.Access = append(result.Access, m.access(access))
	}
	result.Coverage = s.coverage(m, len(result.Processes))
	if leftOut > 0 {
		result.Coverage.Skipped = append(result.Coverage.Skipped, Skip{skippedToken, leftOut, []string{}})
	}
	if len(own) > 0 {
		result.Coverage.Skipped = append(result.Coverage.Skipped, Skip{skippedOwnTokens, len(own), []string{}})
	}
	return result
}

func compareHoldings(a, b *holding) int {
	return cmp.Or(a.PID-b.PID, strings.Compare(a.Path, b.Path), strings.Compare(string(a.Source), string(b.Source)))
}

// withoutSecondViews lists a file that a container shares with the machine only once. That is under the machine's
// path, unless that is some volume's: then only the container's path tells what the file is, and whose.
func withoutSecondViews(holdings []*holding) []*holding {
	onHost, likelyInView := map[hostfs.ID]bool{}, map[hostfs.ID]bool{}
	for _, held := range holdings {
		likelyInView[held.file] = likelyInView[held.file] || held.key.view != "" && !held.unlikely
	}
	holdings = slices.DeleteFunc(holdings, func(held *holding) bool { return held.key.view == "" && held.unlikely && likelyInView[held.file] })
	for _, held := range holdings {
		onHost[held.file] = onHost[held.file] || held.key.path != "" && held.key.view == ""
	}
	return slices.DeleteFunc(holdings, func(held *holding) bool { return held.key.view != "" && onHost[held.file] })
}

// keys also counts the sightings of the caller's own secrets that it left out.
func (s *sweep) keys(m *mask, ownTokens map[string]bool) (keys []Key, leftOut int) {
	holdings := withoutSecondViews(slices.SortedFunc(maps.Values(s.tally.holdings), compareHoldings))
	index := map[string]int{}
	for _, held := range holdings {
		about := s.describe(held, m)
		for _, found := range held.Values {
			value := found.Value.Reveal()
			if ownTokens[value] {
				continue
			}
			if s.isOwn(value, held.holder) {
				leftOut++
				continue
			}
			if _, seen := index[value]; !seen {
				index[value] = len(keys)
				keys = append(keys, Key{
					Fingerprint: secret.Fingerprint(s.FingerprintKey, found.Value), Guessable: !classify.IsDistinctive(value), Trace: rules.Trace(s.FingerprintKey, found.Value),
					ValidUntil: s.tally.lives[value].Expires, Endless: s.tally.lives[value].Never,
				})
				if s.Found != nil {
					s.Found(keys[index[value]].Fingerprint, found.Value)
				}
			}
			keys[index[value]].add(about, found, m)
		}
	}
	for i := range keys {
		keys[i].Sought = len(keys[i].Kinds) == 0
		keys[i].dropRepeatsInMemory()
	}
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.Fingerprint, b.Fingerprint) })
	return keys, leftOut
}

// isOwn takes a part too, since a rule may see a key within a webhook's address.
func (s *sweep) isOwn(value string, h holder) bool {
	return (s.live.ours[h.PID] || h.key.path != "" && slices.Contains(s.ownFiles, h.file)) &&
		slices.ContainsFunc(s.Own, func(own rules.Value) bool { return strings.Contains(own.Reveal(), value) })
}

// dropRepeatsInMemory leaves out what goes without saying: an environment and a command line are in memory.
func (k *Key) dropRepeatsInMemory() {
	listed := map[int]bool{}
	for _, seen := range k.Sightings {
		listed[seen.PID] = listed[seen.PID] || seen.Source == SourceEnv || seen.Source == SourceArgv
	}
	k.Sightings = slices.DeleteFunc(k.Sightings, func(seen Sighting) bool { return seen.Source == SourceMemory && listed[seen.PID] })
}

func (k *Key) add(about Sighting, found *extract.FoundValue, m *mask) {
	if found.Kind != "" && !slices.Contains(k.Kinds, found.Kind) {
		at := slices.IndexFunc(k.Kinds, classify.IsGenericKind)
		if at < 0 || classify.IsGenericKind(found.Kind) {
			at = len(k.Kinds)
		}
		k.Kinds = slices.Insert(k.Kinds, at, found.Kind)
	}
	for _, location := range slices.SortedStableFunc(slices.Values(found.Locations), func(a, b extract.Location) int { return a.Line - b.Line }) {
		about.Line, about.Field, about.Name, about.Encoding = location.Line, m.label(location.Field), m.label(location.Name), location.Encoding
		about.Packing, about.Member = location.Packing, m.path(location.Member)
		k.Sightings = append(k.Sightings, about)
	}
	k.Sightings[len(k.Sightings)-1].More = found.Count - len(found.Locations)
}

func (s *sweep) describe(h *holding, m *mask) Sighting {
	about := h.Sighting
	if h.key.path != "" {
		about.ForUsers, about.ForUnits = s.tally.ownersOf(h.key, max(h.size, len(h.Values)))
		about.Aliases = s.tally.aliasesOf(h.key)
	}
	about.Path, about.Unit, about.Doppler = m.path(about.Path), m.path(about.Unit), m.label(about.Doppler)
	about.Process, about.Supervisor = m.label(about.Process), m.label(about.Supervisor)
	about.Aliases, about.ForUsers, about.ForUnits = m.paths(about.Aliases), m.paths(about.ForUsers), m.paths(about.ForUnits)
	about.ReadableBy = m.paths(about.ReadableBy)
	return about
}

func (s *sweep) coverage(m *mask, processes int) Coverage {
	t := s.tally
	c := Coverage{
		Whole: s.whole(), Deep: s.Deep, Memory: !s.SkipMemory && s.whole() && (s.ProcessTree == 0 || s.Root != ""), MemoryBytes: t.memory,
		Root: hostfs.Absolute(s.Root), Files: t.files, Bytes: t.bytes, Processes: processes, Index: s.indexUse(),
		Folders: []string{}, Skipped: []Skip{},
	}
	c.Folders = m.paths(append(c.Folders, outermost(t.folders)...))
	for _, what := range slices.Sorted(maps.Keys(t.skipped)) {
		c.Skipped = append(c.Skipped, Skip{what, t.skipped[what].Count, m.paths(slices.Sorted(slices.Values(t.skipped[what].Paths)))})
	}
	if !c.Whole {
		c.NotCovered = []string{"files outside the given paths", "agents and their access"}
	}
	if c.Unread = m.paths(outermost(t.unread)); len(c.Unread) > 0 {
		const listed = 20
		text := "what the sweep had not reached when it ended: " + strings.Join(c.Unread[:min(len(c.Unread), listed)], ", ")
		if len(c.Unread) > listed {
			text += fmt.Sprintf(" and %d more", len(c.Unread)-listed)
		}
		c.NotCovered = append(c.NotCovered, text)
	}
	switch {
	case processes == 0:
		c.NotCovered = append(c.NotCovered, "processes")
	case s.ProcessTree != 0:
		c.NotCovered = append(c.NotCovered, "processes outside the given tree")
		fallthrough
	default:
		if s.SkipMemory {
			c.NotCovered = append(c.NotCovered, "process memory (--memory=false)")
		}
	}
	c.NotCovered = append(c.NotCovered, "OS keyrings")
	return c
}

// outermost returns, in order, the folders that are within none of the others.
func outermost(folders map[string]bool) (tops []string) {
	for folder := range folders {
		above := path.Dir(folder)
		for !folders[above] && above != path.Dir(above) {
			above = path.Dir(above)
		}
		if !folders[above] || above == folder {
			tops = append(tops, folder)
		}
	}
	slices.Sort(tops)
	return tops
}
