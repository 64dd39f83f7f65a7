package engine

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/charset"
)

func canonicalZone(name string) (string, bool) {
	zone, err := calendar.SessionZone(name)
	if err != nil {
		return "", false
	}
	return zone.Name(), true
}

func (b *Backend) values() *settings.Values { return b.settings.Load().Values() }

// Settings returns the session's settings. The same pointer means the same values.
func (b *Backend) Settings() *settings.State { return b.settings.Load() }

// Setting returns a setting's value as SHOW prints it.
func (b *Backend) Setting(name string) (string, error) { return b.settings.Load().Show(name) }

// changeSettings applies all of a change or, if it fails, none.
func (b *Backend) changeSettings(change func(*settings.State) error) error {
	b.settingsMu.Lock()
	defer b.settingsMu.Unlock()
	state := *b.settings.Load()
	if err := change(&state); err != nil {
		return err
	}
	b.settings.Store(&state)
	return nil
}

// adjustSettings is changeSettings for what cannot fail.
func (b *Backend) adjustSettings(change func(*settings.State)) {
	_ = b.changeSettings(func(state *settings.State) error { change(state); return nil })
}

// replaceSettings is adjustSettings for what often changes nothing, and need then copy nothing.
func (b *Backend) replaceSettings(next func(*settings.State) *settings.State) {
	b.settingsMu.Lock()
	defer b.settingsMu.Unlock()
	b.settings.Store(next(b.settings.Load()))
}

// assign makes the assignments. Once the transaction has started to read, its modes can only be tightened.
func (b *Backend) assign(assignments []statement.Assignment, local, started bool, rights rightsSource) error {
	scope := settings.ForSession
	if local {
		scope = settings.ForTransaction
	}
	return b.changeSettings(func(state *settings.State) error {
		before := *state.Values()
		for _, a := range assignments {
			if err := b.change(state, a, scope, rights); err != nil {
				return err
			}
		}
		switch now := state.Values(); {
		case started && now.Isolation != before.Isolation:
			return sqlerr.New(sqlerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
		case started && before.ReadOnly && !now.ReadOnly:
			return sqlerr.New(sqlerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
		}
		return b.Holding.Resize(&b.held.settings, state.Size())
	})
}

// Assign is SET. started says that the transaction has begun to read.
func (b *Backend) Assign(assignments []statement.Assignment, local, started bool) error {
	return b.assign(assignments, local, started, b.rightsNow)
}

// ResetAll is RESET ALL.
func (b *Backend) ResetAll() { b.adjustSettings((*settings.State).ResetAll) }

// severities are the levels of client_min_messages from the least.
var severities = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"}

// Notify sends the client a message, unless client_min_messages holds it back.
func (b *Backend) Notify(severity bind.Severity, notice *sqlerr.Error) {
	level := strings.ToLower(string(severity))
	if level == "info" || slices.Index(severities, level) >= slices.Index(severities, b.values().ClientMinMessages) {
		b.client.Notice(string(severity), notice)
	}
}

func canonicalEncoding(name string) (string, bool) {
	encoding := charset.Named(name)
	if encoding == nil || encoding.CheckReadable() != nil {
		return "", false
	}
	return encoding.Name(), true
}
