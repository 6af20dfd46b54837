package unpack

// A Screen saves a visit to a git object that is stored as changes to one in which nothing was
// found. It reports whether the changes add nothing either. They are ranges of the object, in order:
// what was inserted, and an empty one wherever two pieces of the base meet that did not before.
type Screen func(object []byte, changes [][2]int) (empty bool)

// NoteEmpty is how a Visitor says that it has searched all of the content and found nothing.
func (p Place) NoteEmpty() {
	if p.empty != nil {
		*p.empty = true
	}
}

// passesScreen is for the object that the last delta has made from an empty base.
func (p *pack) passesScreen(object []byte) bool {
	return p.Screen != nil && !IsPacked(object[:min(len(object), HeadSize)]) && p.Screen(object, p.changes)
}

// changeList gathers the changes of one delta.
type changeList [][2]int

// add joins changes that are close, so that the list stays far smaller than the object.
func (l *changeList) add(start, end int) {
	const near = 256
	if last := len(*l) - 1; last >= 0 && start-(*l)[last][1] < near {
		(*l)[last][1] = end
	} else {
		*l = append(*l, [2]int{start, end})
	}
}
