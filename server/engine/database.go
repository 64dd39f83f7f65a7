package engine

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (x *Execution) dropDatabase(e *statement.DropDatabase) error {
	if err := x.vacate(e.Database.Name, e.Force); err != nil {
		return err
	}
	_, err := x.tx.store.Drop([]catalog.ID{e.Database.ID}, true)
	return err
}

func (x *Execution) renameDatabase(e *statement.RenameDatabase) error {
	if err := x.vacate(e.Database.Name, false); err != nil {
		return err
	}
	return x.tx.store.Rename(e.Database.ID, e.Name)
}

// leavingTime is how long a database's sessions have to go. A client that has just disconnected is not noticed at once.
const leavingTime = 2 * time.Second

// vacate fails if a database still has sessions, on any node, after they have had time to leave. With force they are told to.
func (x *Execution) vacate(database string, force bool) error {
	ctx := x.ctx
	for deadline := time.Now().Add(leavingTime); ; time.Sleep(leavingTime / 50) {
		sessions := slices.DeleteFunc(x.engine.System.Sessions(ctx), func(other pgcatalog.Session) bool { return other.Database != database })
		if len(sessions) == 0 || ctx.Err() != nil {
			return context.Cause(ctx)
		} else if !force && time.Now().After(deadline) {
			return sqlerr.New(sqlerr.ObjectInUse, `database "%s" is being accessed by other users`, database).
				WithDetail("There are %d other sessions using the database.", len(sessions))
		}
		for i := 0; force && i < len(sessions); i++ {
			if !viewOf(x.env).actor.MaySignal(sessions[i].Role) {
				return errOthersSession
			}
			x.engine.send(ctx, signal{Kind: terminateSession, Key: Key{PID: uint32(sessions[i].PID)}})
		}
	}
}
