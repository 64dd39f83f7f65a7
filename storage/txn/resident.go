package txn

import "github.com/shoaldb/shoal/sql/value/memory"

// Inline rows and delete bitmaps live in memory. Each is there twice once it has been read: as it is kept, and as scans take it.
const residentCopies = 2

// uncheckedBytes is what a transaction may hold even while queries have filled the budget.
const uncheckedBytes = 4 << 20

// resident returns about the memory that h keeps alive. It may be nil.
func (h *held) resident() (bytes int64) {
	if h == nil {
		return 0
	}
	if h.Inline != nil {
		bytes = h.Bytes
	}
	for _, d := range h.Deleted {
		bytes += int64(d.Rows.GetSizeInBytes())
	}
	return residentCopies * bytes
}

func (e *entry) resident() int64 {
	if e == nil || e.rows == nil {
		return 0
	}
	return e.rows.resident
}

// ChargeTo has an account count the inline rows and delete bitmaps of the newest
// snapshot and of open transactions. It must be called before any of those begins.
func (m *Manager) ChargeTo(account *memory.Account) {
	m.account = account
	m.chargeHead()
}

// Resident returns what is charged for the newest snapshot, which is no statement's.
func (m *Manager) Resident() int64 { return m.charged.Load() }

func (m *Manager) chargeHead() {
	now := m.head.Load().resident
	m.account.Charge(now - m.charged.Swap(now))
}

// charge counts what a view has beyond the transaction's base. It fails with 53200 if that is more than before, and too much.
func (t *Txn) charge(view *snapshot) error {
	more := max(view.resident-t.base.resident, 0) - t.charged
	if more > 0 && t.charged > uncheckedBytes {
		if err := t.manager.account.Require(more); err != nil {
			return err
		}
	}
	t.manager.account.Charge(more)
	t.charged += more
	return nil
}
