package cache

// order says which idle entry goes first. By recency alone, a scan of more than fits would evict each block just before
// its next use, and everything else besides. So once the cache is full a new entry is on trial, and those go first. It is
// kept if it is used again, evicted or not, and its use before was later than that of the oldest entry that is kept.
// A repeated scan then holds on to the part that it has, and new work displaces the old on its second run.
type order struct {
	trial, kept ring
	// clock counts the uses.
	clock int64
	// evicted has some of the entries that have gone, by their hashes.
	evicted []ghost
}

// standing is an entry's place in the order.
type standing struct {
	ring       *ring
	prev, next *entry
	hash       uint64
	// size is what it held when it last became idle, and used is when that was, or 0.
	size, used int64
	// crowded is set if the cache was full when it was loaded, and proven once it has been kept.
	crowded, proven bool
}

type ghost struct {
	hash uint64
	used int64
}

// ring is some entries, from head.next, the least recently used.
type ring struct {
	head  entry
	bytes int64
}

const (
	// An entry below smallEntry needs no trial: indexes and samples cost far more to make than their size says.
	smallEntry = 64 << 10
	// Those on trial get one part in trialShare, so that they can last until a scan's next morsel.
	trialShare = 16
	// There is a ghost for each bytesPerGhost of the limit, and at most mostGhosts.
	bytesPerGhost, mostGhosts = 32 << 10, 1 << 18
)

func newOrder(limit int64) *order {
	o := &order{evicted: make([]ghost, min(limit/bytesPerGhost+1, mostGhosts))}
	for _, r := range []*ring{&o.trial, &o.kept} {
		r.head.prev, r.head.next = &r.head, &r.head
	}
	return o
}

func (o *order) bytes() int64 { return o.trial.bytes + o.kept.bytes }

// add takes an entry that has become idle.
func (o *order) add(e *entry, size int64) {
	// An empty ring's head stands for its oldest, and has never been used.
	e.proven = e.proven || !e.crowded || size < smallEntry || e.used > o.kept.head.next.used
	o.clock++
	e.ring, e.size, e.used = &o.trial, size, o.clock
	if e.proven {
		e.ring = &o.kept
	}
	e.prev, e.next = e.ring.head.prev, &e.ring.head
	e.prev.next, e.next.prev = e, e
	e.ring.bytes += size
}

func (o *order) remove(e *entry) {
	e.prev.next, e.next.prev = e.next, e.prev
	e.ring.bytes -= e.size
	e.ring, e.prev, e.next = nil, nil, nil
}

// victim returns nil if no entry is idle.
func (o *order) victim() *entry {
	switch {
	case o.trial.bytes*trialShare > o.bytes():
		return o.trial.head.next
	case o.kept.bytes > 0:
		return o.kept.head.next
	}
	return nil
}

func (o *order) ghostOf(hash uint64) *ghost { return &o.evicted[hash%uint64(len(o.evicted))] }

// remember is told of an entry that is about to be evicted.
func (o *order) remember(e *entry) { *o.ghostOf(e.hash) = ghost{e.hash, e.used} }

// recall gives a new entry the last use of the one that had its key.
func (o *order) recall(e *entry, hash uint64) {
	e.hash = hash
	if g := o.ghostOf(hash); g.hash == hash {
		e.used = g.used
	}
}
