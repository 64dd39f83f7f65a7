package session

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
)

func canonicalZone(name string) (string, bool) {
	zone, err := calendar.SessionZone(name)
	if err != nil {
		return "", false
	}
	return zone.Name(), true
}

func (s *Session) values() *settings.Values { return s.settings.Load().Values() }

// Settings returns the session's settings. The same pointer means the same values.
func (s *Session) Settings() *settings.State { return s.settings.Load() }

// Setting returns a setting's value as SHOW prints it.
func (s *Session) Setting(name string) (string, error) { return s.settings.Load().Show(name) }

// changeSettings applies all of a change or, if it fails, none.
func (s *Session) changeSettings(change func(*settings.State) error) error {
	s.settingsMu.Lock()
	defer s.settingsMu.Unlock()
	state := *s.settings.Load()
	if err := change(&state); err != nil {
		return err
	}
	s.settings.Store(&state)
	return nil
}

// adjustSettings is changeSettings for what cannot fail.
func (s *Session) adjustSettings(change func(*settings.State)) {
	_ = s.changeSettings(func(state *settings.State) error { change(state); return nil })
}

// replaceSettings is adjustSettings for what often changes nothing, and need then copy nothing.
func (s *Session) replaceSettings(next func(*settings.State) *settings.State) {
	s.settingsMu.Lock()
	defer s.settingsMu.Unlock()
	s.settings.Store(next(s.settings.Load()))
}

// assign makes the assignments. Once the transaction has started to read, its modes can only be tightened.
func (s *Session) assign(assignments []bind.Assignment, local, started bool, rights rightsSource) error {
	scope := settings.ForSession
	if local {
		scope = settings.ForTransaction
	}
	return s.changeSettings(func(state *settings.State) error {
		before := *state.Values()
		for _, a := range assignments {
			if err := s.change(state, a, scope, rights); err != nil {
				return err
			}
		}
		switch now := state.Values(); {
		case started && now.Isolation != before.Isolation:
			return sqlerr.New(sqlerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
		case started && before.ReadOnly && !now.ReadOnly:
			return sqlerr.New(sqlerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
		}
		return nil
	})
}

func (s *Session) set(stmt *bind.Set) error {
	if stmt.Local && !s.tx.inBlock() {
		s.warn(sqlerr.NoActiveSQLTransaction, "SET LOCAL can only be used in transaction blocks")
	}
	return s.assign(stmt.Assignments, stmt.Local, s.tx.started(), s.rightsNow)
}

// severities are the levels of client_min_messages that hold some message back.
var severities = []string{"notice", "warning", "error"}

func (s *Session) notify(severity bind.Severity, notice *sqlerr.Error) {
	if slices.Index(severities, strings.ToLower(string(severity))) >= slices.Index(severities, s.values().ClientMinMessages) {
		s.client.Notice(string(severity), notice)
	}
}

func (s *Session) warn(code sqlerr.Code, message string) {
	s.notify(bind.Warning, sqlerr.New(code, "%s", message))
}
