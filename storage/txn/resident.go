package txn

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/state"
)

// uncheckedBytes is what a transaction may use even while queries have filled the budget.
const uncheckedBytes = 4 << 20

// ChargeTo has an account count the inline rows, delete bitmaps and statistics of the newest
// snapshot and of open transactions. It must be called before any of those begins.
func (m *Manager) ChargeTo(account *memory.Account) {
	m.account = account
	m.chargeHead()
}

// Resident returns what is charged for the newest snapshot, which is no statement's.
func (m *Manager) Resident() int64 { return m.charged.Load() }

func (m *Manager) chargeHead() {
	now := m.Head().Resident
	m.account.Charge(now - m.charged.Swap(now))
}

// InlineFull reports whether the store, with the transaction's own writes, has reached its cap on inline rows.
func (t *Txn) InlineFull() bool { return t.working.InlineBytes >= state.InlineCap }

// charge counts what a working snapshot has beyond the transaction's base. It fails with 53200 if that is more than before, and too much.
func (t *Txn) charge(working *state.Snapshot) error {
	more := max(working.Resident-t.base.Resident, 0) - t.charged
	if more > 0 && t.charged > uncheckedBytes {
		if err := t.manager.account.Require(more); err != nil {
			return err
		}
	}
	t.manager.account.Charge(more)
	t.charged += more
	return nil
}
