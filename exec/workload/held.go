package workload

import (
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const (
	// Held rows may wait for hours, and nothing can ask them to spill later. So one statement keeps at most mostHeld
	// bytes of them in memory, and only leastHeld once its user's have 1/heldShare of the limit.
	mostHeld, leastHeld = 4 << 20, 64 << 10
	heldShare           = 32
)

// Held is the room for rows that wait for a client after their plan has ended.
type Held struct {
	// Memory must be closed.
	Memory *memory.Account
	Disk   *temp.Disk

	user  *memory.Account
	limit int64
}

// Hold returns room for one statement's rows.
func (m *Manager) Hold(limits settings.WorkloadGroup, values *settings.Values) *Held {
	m.mu.Lock()
	defer m.mu.Unlock()
	g, user := m.groupFor(limits), values.Identity.SessionUser
	if g.held[user] == nil {
		g.held[user] = g.memory.Child("the rows held for a user", 0)
	}
	return &Held{
		Memory: g.held[user].Child("the rows held for a client", values.QueryMemoryLimit), Disk: m.diskFor(g, user),
		user: g.held[user], limit: m.limitOf(g),
	}
}

// MustSpill reports whether the rows in memory are too many.
func (h *Held) MustSpill() bool {
	own := h.Memory.Used()
	return own > mostHeld || own > leastHeld && h.user.Used() > h.limit/heldShare
}

// Check fails with 53200 if the user's other statements hold too much even so.
func (h *Held) Check() error {
	if others := h.user.Used() - h.Memory.Used(); others > h.limit/4 {
		return errPaused(others)
	}
	return nil
}

func errPaused(bytes int64) error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("Open cursors and other paused statements of this user or workload group hold %d bytes.", bytes).
		WithHint("Close some cursors, or read or cancel the statements that wait for their clients.")
}
