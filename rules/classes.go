package rules

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A classCache has the names that were judged last: a transcript repeats a few in every record.
type classCache struct {
	seed maphash.Seed
	// Each hash has two slots, so that two common names do not take turns in one.
	slots [1024][2]atomic.Pointer[judgedName]
}

type judgedName struct {
	name  string
	class classify.NameClass
}

func (c *classCache) recall(name []byte) (slots *[2]atomic.Pointer[judgedName], _ *judgedName) {
	slots = &c.slots[maphash.Bytes(c.seed, name)%uint64(len(c.slots))]
	for i := range slots {
		if judged := slots[i].Load(); judged != nil && judged.name == string(name) {
			return slots, judged
		}
	}
	return slots, nil
}

// ruledOut reports whether name is remembered to be no secret's.
func (c *classCache) ruledOut(name []byte) bool {
	_, judged := c.recall(name)
	return judged != nil && judged.class == classify.None
}

func (c *classCache) classify(name string) classify.NameClass {
	slots, judged := c.recall([]byte(name))
	if judged == nil {
		judged = &judgedName{name, classify.Name(name)}
		slots[1].Store(slots[0].Swap(judged))
	}
	return judged.class
}
