package rules

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/naming"
)

// A classCache has the names that were judged last: a transcript repeats a few in every record.
type classCache struct {
	seed  maphash.Seed
	slots [2048]atomic.Pointer[judgedName]
}

type judgedName struct {
	name  string
	class naming.Class
}

func (c *classCache) slot(hash uint64) *atomic.Pointer[judgedName] {
	return &c.slots[hash%uint64(len(c.slots))]
}

// ruledOut reports whether name is remembered to be no secret's.
func (c *classCache) ruledOut(name []byte) bool {
	judged := c.slot(maphash.Bytes(c.seed, name)).Load()
	return judged != nil && judged.class == naming.None && judged.name == string(name)
}

func (c *classCache) classify(name string) naming.Class {
	slot := c.slot(maphash.String(c.seed, name))
	judged := slot.Load()
	if judged == nil || judged.name != name {
		judged = &judgedName{name, naming.Classify(name)}
		slot.Store(judged)
	}
	return judged.class
}
