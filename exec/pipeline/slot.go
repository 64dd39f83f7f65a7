package pipeline

// pollsWithoutSlot is how much work is not worth taking a slot for.
const pollsWithoutSlot = 64

// Slot is for work outside any pipeline that mostly waits but may compute at length, as a routine does.
// It takes a slot once the work has gone on for a while. One goroutine uses it at a time.
type Slot struct {
	pool  *Pool
	polls int
}

// NewSlot returns one that is not held.
func (p *Pool) NewSlot() *Slot { return &Slot{pool: p} }

// Poll is called for each step of the work.
func (s *Slot) Poll() {
	if s.pool == nil {
		return
	} else if s.polls == pollsWithoutSlot {
		s.pool.YieldIfPreempted()
		return
	}
	s.polls++
	if s.polls == pollsWithoutSlot {
		s.pool.acquire()
	}
}

// Release must be called before the work waits.
func (s *Slot) Release() {
	if s.polls == pollsWithoutSlot {
		s.pool.release()
	}
	s.polls = 0
}

// Close ends the work. Later polls do nothing.
func (s *Slot) Close() {
	s.Release()
	s.pool = nil
}
