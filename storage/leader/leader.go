// Package leader decides which node writes the commit log. It is a state machine: it does no I/O and reads no clock.
//
// Nodes that race for each record mostly lose, and a record takes a round trip to the store however much is in it.
// So one node leads, and the others forward their commits to it. That is only an optimization. There is no vote and
// no lease: a node leads because a record says so, and the store's put-if-absent alone decides what has committed.
//
// The record in which a node takes over starts an epoch, and the epoch is a fencing token. A forwarded commit names
// one, and may be written only within it. So a node that hears no answer ends the epoch by taking over, and then
// searches the epoch's records: its commit is there, or never will be and can be sent again.
//
// The leader also keeps the locks, and the ranges of sequences. The epoch fences those too: see package lock.
//
// A node leaves a new leader alone for MinTenure, so two halves of a network take turns and do not duel.
package leader

import "time"

// MinTenure is how long a leader has before a node that cannot reach it takes over.
const MinTenure = time.Second

// Term is a node's time as leader. In the zero Term nobody leads.
type Term struct {
	// Epoch and Started are the number and time of the record in which the node took over.
	Epoch   uint64    `json:"epoch"`
	Started time.Time `json:"started"`
	// Node names one run of a process.
	Node string `json:"node"`
}

// Action is something that a node does to get a commit into the log.
type Action uint8

// The actions. Those before Forward are ways of writing, which Term.Admit rules on.
const (
	// Race writes the commit whoever leads. It is for a process without peers.
	Race Action = iota
	// Lead writes the node's own commit, as the leader.
	Lead
	// Relay writes a commit that was forwarded in the epoch.
	Relay
	// TakeOver ends the epoch, and writes the commit in the same record.
	TakeOver
	// Fence ends the epoch, and leaves out the commit, which is in doubt.
	Fence
	// Forward sends the commit to the leader of the epoch.
	Forward
	// Wait lets some time pass, and then reads the log.
	Wait
	// Search looks for the commit in the records before the epoch.
	Search
)

// Step is an action, and the term that it was chosen in.
type Step struct {
	Action Action
	Term   Term
	// Pause is how long to Wait.
	Pause time.Duration
}

// Admit reports whether the node self may write a step's commit after a record that leaves the log in t,
// and whether it has to take over first.
func (t Term) Admit(self string, s Step) (admitted, takeOver bool) {
	switch s.Action {
	case Race:
		return true, false
	case Relay:
		return t.Node == self && t.Epoch == s.Term.Epoch, false
	default:
		takeOver = s.Action != Lead && t.Epoch == s.Term.Epoch
		return takeOver || t.Node == self, takeOver
	}
}

// Election is what one node knows of the leader. It is not safe for concurrent use.
type Election struct {
	self string
	term Term
	// secureUntil is when the leader's MinTenure ends.
	secureUntil time.Time
	// suspected is set once the leader has failed this node in this term.
	suspected bool
}

// NewElection starts from the term that the node found in the log. That is owed no tenure: its leader may be this node's last run.
func NewElection(self string, term Term) *Election { return &Election{self: self, term: term} }

// Observe is told the term of a record that the node has read or written.
func (e *Election) Observe(term Term, now time.Time) {
	if term.Epoch <= e.term.Epoch {
		return
	}
	// A leader's clock that runs ahead must not lengthen its tenure.
	age := max(now.Sub(term.Started), 0)
	e.term, e.suspected, e.secureUntil = term, false, now.Add(MinTenure-age)
}

// Suspect is told that the leader of an epoch has refused a commit, or has not answered. A leader that suspects itself starts a new epoch.
func (e *Election) Suspect(epoch uint64) {
	e.suspected = e.suspected || epoch == e.term.Epoch
}

// Next returns what to do for a commit. inDoubt is the epoch in which it was forwarded without an answer, or 0.
func (e *Election) Next(inDoubt uint64, now time.Time) Step {
	step := Step{Term: e.term}
	switch {
	case inDoubt != 0 && inDoubt < e.term.Epoch:
		step.Action = Search
	case e.term.Node == e.self && !e.suspected:
		step.Action = Lead
	case inDoubt == 0 && e.term.Node != "" && !e.suspected:
		step.Action = Forward
	case now.Before(e.secureUntil):
		step.Action, step.Pause = Wait, e.secureUntil.Sub(now)
	case inDoubt != 0:
		step.Action = Fence
	default:
		step.Action = TakeOver
	}
	return step
}
