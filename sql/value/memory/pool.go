package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/invariants"
)

// minSlab is the smallest allocation worth a mapping of its own.
const minSlab = 64 << 10

// pool keeps freed slabs mapped, because faulting fresh pages in costs more than
// most operators spend on the rows that they put there.
type pool struct {
	mu        sync.Mutex
	idle      map[int][][]byte
	idleBytes int64
	// lentBytes are those of the slabs that accounts hold.
	lentBytes atomic.Int64
}

// slabSize rounds up to a power of two, or one and a half times one.
func slabSize(bytes int) int {
	step := 1 << (bits.Len(uint(bytes-1)) - 2)
	return (bytes + step - 1) &^ (step - 1)
}

// get returns a slab of at least bytes. Before mapping a new one it unmaps idle
// ones, so that they and it fit in the room that the budget has left.
func (p *pool) get(bytes int, room int64) []byte {
	size := slabSize(bytes)
	slab := p.reuse(size)
	if slab == nil {
		p.trim(room - int64(size))
		slab = mapSlab(size)
	} else if invariants.Enabled {
		checkUntouched(slab)
	}
	p.lentBytes.Add(int64(size))
	return slab
}

func (p *pool) reuse(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[size]
	if len(idle) == 0 {
		return nil
	}
	p.idle[size] = idle[:len(idle)-1]
	p.idleBytes -= int64(size)
	return idle[len(idle)-1]
}

func (p *pool) put(slab []byte) {
	if invariants.Enabled {
		Poison(slab)
	}
	p.lentBytes.Add(-int64(len(slab)))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[int][][]byte{}
	}
	p.idle[len(slab)] = append(p.idle[len(slab)], slab)
	p.idleBytes += int64(len(slab))
}

func (p *pool) trim(keep int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for size, idle := range p.idle {
		for p.idleBytes > keep && len(idle) > 0 {
			unmapSlab(idle[len(idle)-1])
			idle = idle[:len(idle)-1]
			p.idleBytes -= int64(size)
		}
		p.idle[size] = idle
	}
}
