package memory

// leastChecked is the smallest request that is worth measuring the heap for.
const leastChecked = 1 << 20

// RequireHeap fails with 53200 unless Go's heap has room for so many more bytes.
func RequireHeap(bytes int) error {
	if bytes < leastChecked {
		return nil
	}
	if g := governing.Load(); g != nil {
		return g.admit(int64(bytes), probing)
	}
	return nil
}

// ClaimHeap is RequireHeap for bytes that are about to be allocated. Nobody else is granted them meanwhile.
func ClaimHeap(bytes int) error {
	const leastCounted = 32 << 10
	g := governing.Load()
	if bytes < leastCounted || g == nil {
		return nil
	}
	if bytes < leastChecked { // but a thousand columns may each want as much
		if g.unchecked.Add(int64(bytes)) < leastChecked {
			return nil
		}
		g.unchecked.Store(0)
	}
	return g.admit(int64(bytes), claiming)
}

// Meter is for work that takes the heap a little at a time. Its estimate only decides
// how often the heap is measured, and so may be rough. The zero value is ready.
type Meter struct{ held, checked int }

// Add is Reach for so many bytes more.
func (m *Meter) Add(bytes int) error { return m.Reach(m.held + bytes) }

// Reach notes what the work holds now. It fails with 53200 if there is no room for as much again, which a slice needs to grow.
func (m *Meter) Reach(held int) error {
	m.held, m.checked = held, min(m.checked, held)
	if held < m.checked+max(leastChecked, m.checked/8) {
		return nil
	}
	if err := RequireHeap(held); err != nil {
		return err
	}
	m.checked = held
	return nil
}

// Grow is slices.Grow for a text or a key whose length a client controls. Like Make, it may refuse.
func Grow(s []byte, n int) []byte {
	if n <= cap(s)-len(s) {
		return s
	}
	return regrow(s, n)
}

func regrow(s []byte, n int) []byte {
	size := max(len(s)+n, nextHeapSize(cap(s), 1))
	refuseOn(ClaimHeap(size))
	return append(make([]byte, 0, size), s...)
}

// nextHeapSize doubles a small slice. A large one grows less, since the heap clears all of it, and so makes it resident.
func nextHeapSize(elements, size int) int {
	const large = 4 << 20
	if elements*size > large {
		return elements + elements/4
	}
	return 2 * elements
}

// admit decides on a slice of size bytes, of which the first needed are sure to be touched.
func (a *Account) admit(needed, size int) error {
	if a == nil {
		return ClaimHeap(size)
	} else if needed <= largeRequest {
		return nil
	}
	// Operators ask between batches, so they may overshoot, but not by more than this.
	overshoot := a.budget.Limit() / 4
	fits := func() bool { return a.budget.Fits(int64(needed)) || int64(needed) <= max(a.budget.Room(), 0)+overshoot }
	if fits() {
		return nil
	}
	a.budget.recallLoan()
	if fits() {
		return nil
	}
	return errNoHeap(int64(needed))
}

// refuseOn ends the statement, through sqlerr.Recover, when a buffer cannot grow.
//
// This is the one panic that is no bug, and is what bytes.Buffer does. An error in its place would have
// to be tested after every append to a vector or a text, in every inner loop, and one that was missed would cost the process.
func refuseOn(err error) {
	if err != nil {
		panic(err)
	}
}
