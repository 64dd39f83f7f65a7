package session

import (
	"maps"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (s *Session) configure(stmt *bind.Configure) (err error) {
	if stmt.Tag == "ALTER SYSTEM" && s.tx.inBlock() {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "ALTER SYSTEM cannot run inside a transaction block")
	}
	stored, value := catalog.Default{Role: stmt.Role, Database: stmt.Database}, &stmt.Value
	if stmt.Default {
		value = nil
	}
	if stmt.Name == settings.RoleName && stmt.Role != 0 { // it is checked at each login
		stored.Name, stored.Value = stmt.Name, stmt.Value
	} else if stmt.Name != "" {
		everywhere := stmt.Role == 0 && stmt.Database == 0
		if stored.Name, stored.Value, err = s.settings.Load().Storable(stmt.Name, value, everywhere); err != nil {
			return err
		}
	}
	if stored.Name == "snapshot_at" && stmt.Role == 0 && !stmt.Default {
		return sqlerr.New(sqlerr.CantChangeRuntimeParam, `parameter "snapshot_at" can have a default only for a role`)
	}
	return s.tx.store.Configure(stored, stmt.Default)
}

// adoptSystemSettings follows ALTER SYSTEM as far as the node has read the log, and reports whether that changed anything.
func (s *Session) adoptSystemSettings() bool {
	system := s.engine.Transactions.KnownSystemSettings()
	if maps.Equal(s.settings.Load().System(), system) {
		return false
	}
	s.adjustSettings(func(state *settings.State) { state.Adopt(system) })
	return true
}
