package scan

import (
	"sync"

	"github.com/shoaldb/shoal/storage/block"
)

const (
	// Reading ahead starts at so many blocks and grows as they are used, since a LIMIT may want only the first.
	firstAhead = 8
	mostAhead  = 64
	// It takes at most so many bytes, and this fraction of the query's room.
	mostAheadBytes = 64 << 20
	aheadShare     = 8
)

// readAhead fetches a scan's next blocks from a distant store while the workers are busy with earlier ones.
type readAhead struct {
	mu     sync.Mutex
	blocks []upcoming
	// next is the first block that has not been considered, and bytes the size of those that are fetched and not finished.
	next  int
	bytes int64
	// finished counts morsels, and fruitful those of which some row passed the tests.
	finished, fruitful int
}

type upcoming struct {
	morsel
	fetch *block.Fetch
	// unread counts its rows that no worker has finished with.
	unread int
}

// start numbers the blocks.
func (a *readAhead) start(blocks []morsel) {
	a.blocks = make([]upcoming, len(blocks))
	for i := range blocks {
		blocks[i].turn = i
		a.blocks[i] = upcoming{morsel: blocks[i], unread: blocks[i].to - blocks[i].from}
	}
}

// reach returns the fetch of a morsel's block, or nil, after starting those that follow.
func (a *readAhead) reach(r *reader, m morsel) *block.Fetch {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.next = max(a.next, m.turn)
	if r.blocks.Distant() && !r.task.Env.Narrow {
		a.extend(r, min(len(a.blocks), m.turn+min(firstAhead+4*m.turn, mostAhead)))
	}
	return a.blocks[m.turn].fetch
}

func (a *readAhead) extend(r *reader, end int) {
	columns := r.wanted
	if a.finished >= firstAhead && 4*a.fruitful < a.finished {
		columns = nil
		for _, position := range r.tested.positions {
			columns = append(columns, r.wanted[position])
		}
	}
	for account := r.task.Account; a.next < end; a.next++ {
		b := &a.blocks[a.next]
		if b.unread == 0 || r.prunes(b.morsel) {
			continue
		}
		fetch := r.blocks.PlanFetch(b.index, b.place, columns, r.task.Env.Settings.EnableBlockCache)
		size := fetch.Size()
		if size > 0 && account != nil && (a.bytes+size > min(mostAheadBytes, account.Room()/aheadShare) || !account.Fits(size)) {
			return
		}
		fetch.Start(r.task.Env.Context, account)
		b.fetch, a.bytes = fetch, a.bytes+size
	}
}

// finish is told of every morsel that a worker has taken.
func (a *readAhead) finish(m morsel, fruitful bool) {
	a.mu.Lock()
	b := &a.blocks[m.turn]
	a.finished++
	if fruitful {
		a.fruitful++
	}
	var spent *block.Fetch
	b.unread -= m.to - m.from
	if b.unread == 0 {
		spent, b.fetch = b.fetch, nil
		a.bytes -= spent.Size()
	}
	a.mu.Unlock()
	spent.Free()
}

// close frees what is left, once the workers have returned.
func (a *readAhead) close() {
	for _, b := range a.blocks {
		b.fetch.Free()
	}
}
