package member

import "time"

// A node asks the store little while every registered node is live. It needs no list to find a new
// node, which joins the others itself. While one is missing, it lists often to learn if that has left or expired.
var (
	// Renewals must stay well within the lifetime, by which nodes of every version expire a registration.
	settledIntervals   = intervals{renew: lifetime / 2, list: time.Minute}
	unsettledIntervals = intervals{renew: 10 * time.Second, list: rejoinInterval}
)

type intervals struct{ renew, list time.Duration }

// schedule decides when a node renews its registration and lists the others'. It does no I/O.
// Its times are those of the last successes, so a request that fails is due again at once.
type schedule struct{ renewed, listed time.Time }

func (s *schedule) due(now time.Time, settled bool) (renew, list bool) {
	every := unsettledIntervals
	if settled {
		every = settledIntervals
	}
	// Ticks come a little early or late.
	now = now.Add(rejoinInterval / 2)
	return now.Sub(s.renewed) >= every.renew, now.Sub(s.listed) >= every.list
}
