package memory

import (
	"sync"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// alwaysHeld is what a session may hold, whatever the others do.
const alwaysHeld = 64 << 10

// Holding is the heap that one session keeps between statements. All together are limited, so that statements
// have room, and a large one to part of what the others leave, so that those can still grow. The zero value is empty.
type Holding struct {
	mu    sync.Mutex
	bytes int64
	// governor is the one that has counted the bytes.
	governor *governor
}

// Part is the size of one thing in a Holding, which alone reads and changes it.
type Part struct{ bytes int64 }

// Resize gives a part a size. If that is more than before, and too much, it fails with 53200 and changes nothing.
func (h *Holding) Resize(p *Part, bytes int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if g, total := governing.Load(), h.bytes-p.bytes+int64(bytes); g != nil && total > max(h.bytes, alwaysHeld) {
		if most := g.mostHeld(total, g.held.Load()-h.bytes); total > most {
			return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
				WithDetail("The session's messages, prepared statements, portals, savepoints, settings, locks and temporary objects would take %d bytes, and it may have %d.", total, max(most, alwaysHeld)).
				WithHint("Give some of them up, or raise --memory-limit.")
		}
	}
	h.set(p, int64(bytes))
	return nil
}

// Set is Resize for a part that has been given up, or has changed in a way that cannot be refused.
func (h *Holding) Set(p *Part, bytes int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.set(p, int64(bytes))
}

// Close gives everything up. No part may be changed afterwards.
func (h *Holding) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.set(&Part{h.bytes}, 0)
}

func (h *Holding) set(p *Part, bytes int64) {
	if h.bytes == 0 {
		h.governor = governing.Load()
	}
	if h.governor != nil && bytes != p.bytes {
		h.governor.held.Add(bytes - p.bytes)
	}
	h.bytes, p.bytes = h.bytes-p.bytes+bytes, bytes
}

// mostHeld is the limit of a holding that would have some size, beside what the others have.
func (g *governor) mostHeld(size, others int64) int64 {
	if small := g.share / 64; size <= small {
		return g.share*7/4 - others
	}
	return (g.share*3/2 - others) / 4 * 3
}
