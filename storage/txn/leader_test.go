package txn

import (
	"testing"

	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/state"
)

// alone is the peers of a node that has none to call.
type alone struct{ Peers }

func (alone) Self() string { return "only" }

func TestALeaderThatHasGivenUpItsLocksStartsAnEpoch(t *testing.T) {
	m, err := Open(t.Context(), objecttest.NewStore(t))
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	m.Join(alone{})
	commit := func() uint64 {
		reserve := state.Proposal{Changes: []state.Change{{ReserveBelow: 1}}}
		if err := m.commit(t.Context(), &request{proposal: reserve, locks: &CommitLocks{}}); err != nil {
			t.Fatal(err)
		}
		return m.Head().Term.Epoch
	}
	first := commit()
	// That is how a record in doubt leaves it, if the node has only relayed since it took over.
	m.locks.mu.Lock()
	m.locks.tableOf(first)
	m.locks.drop()
	m.locks.mu.Unlock()
	if second := commit(); second <= first {
		t.Errorf("the epoch went from %d to %d", first, second)
	}
}
