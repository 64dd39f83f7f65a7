package engine

import (
	"context"
	"maps"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (x *Execution) configure(stmt *statement.Configure) (err error) {
	kept, err := x.protectedDefault(stmt)
	if err != nil {
		return err
	}
	stored, value := catalog.Default{Role: stmt.Role, Database: stmt.Database}, &stmt.Value
	if stmt.Default {
		value = nil
	}
	if stmt.Name == settings.RoleName && stmt.Role != 0 { // it is checked at each login
		stored.Name, stored.Value = stmt.Name, stmt.Value
	} else if stmt.Name != "" {
		everywhere := stmt.Role == 0 && stmt.Database == 0
		if stored.Name, stored.Value, err = x.settings.Load().Storable(stmt.Name, value, everywhere); err != nil {
			return err
		}
	}
	if stored.Name == "snapshot_at" && stmt.Role == 0 && !stmt.Default {
		return sqlerr.New(sqlerr.CantChangeRuntimeParam, `parameter "snapshot_at" can have a default only for a role`)
	}
	if err := x.tx.store.Configure(stored, stmt.Default); err != nil || kept == nil {
		return err
	}
	return x.tx.store.Configure(*kept, false)
}

// RefreshSettings follows every ALTER SYSTEM that any node has acknowledged.
func (b *Backend) RefreshSettings(ctx context.Context) error {
	_, err := b.engine.Transactions.SystemSettings(ctx)
	b.adoptSystemSettings()
	return err
}

// adoptSystemSettings follows ALTER SYSTEM as far as the node has read the log.
func (b *Backend) adoptSystemSettings() {
	system := b.engine.Transactions.KnownSystemSettings()
	if !maps.Equal(b.settings.Load().System(), system) {
		b.adjustSettings(func(state *settings.State) { state.Adopt(system) })
	}
}
