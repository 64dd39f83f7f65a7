package simulation_test

import "sync"

// counter draws from a sequence, which must give no value twice, and none below one that any node had given before.
type counter struct {
	mu      sync.Mutex
	drawn   map[int64]bool
	highest int64
}

func newCounter() *counter { return &counter{drawn: map[int64]bool{}} }

func (*counter) schema() string { return "CREATE SEQUENCE numbers" }

func (s *counter) act(c *client) {
	s.mu.Lock()
	before := s.highest
	s.mu.Unlock()
	rows := c.run("SELECT nextval('numbers') FROM generate_series(1, %d)", 1+c.intN(40)).rows
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range rows {
		value := numberOf(row[0])
		if s.drawn[value] || value <= before {
			c.t.Errorf("the sequence gave %d twice, or after %d", value, before)
		}
		s.drawn[value], s.highest = true, max(s.highest, value)
	}
}

func (s *counter) audit(c *client) { s.act(c) }
