package extract

import "github.com/keysweep/keysweep/rules"

// A textSearch also says whether the text may have a Watched value.
type textSearch func(text []byte) (matches []rules.Match, spotted bool)

// Text searches a short text, such as a file's name, for the Known values if there are any, and else with the rules.
func (x *Extractor) Text(text []byte) []rules.Match {
	if x.Known != nil {
		return x.Known.Find(text)
	}
	matches, _ := x.byRules(text)
	return matches
}

// Watch searches a text for the Watched values alone.
func (x *Extractor) Watch(text []byte) {
	if x.Watched != nil && len(x.Watched.OnLimit(x.spotLimit).Find(text)) > 0 {
		x.Spotted()
	}
}

func (x *Extractor) spotLimit(rules.Limit) { x.Spotted() }

func (x *Extractor) byRules(text []byte) ([]rules.Match, bool) {
	matches, spotted := x.Rules.FindAndSpot(text, x.Watched)
	if spotted {
		x.Spotted()
	}
	return matches, spotted
}

func (r *entryReader) textSearch() textSearch {
	if r.Known != nil {
		return watchingNothing(r.Known.OnLimit(r.result.cutByRules).Find)
	}
	return r.byRules
}

func watchingNothing(find func([]byte) []rules.Match) textSearch {
	return func(text []byte) ([]rules.Match, bool) { return find(text), false }
}
