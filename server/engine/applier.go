package engine

import (
	"context"
	"io"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

// Applier is a backend that writes a subscription's tables, as a superuser. It checks no foreign keys, and
// its statements are not logged. A transaction is open from the first call that needs one until Commit.
type Applier struct {
	backend *Backend
	input   *copyInput
	unwatch func() bool
}

// copyInput is the client that has the data of an applier's COPY.
type copyInput struct {
	NoClient
	data io.ReadCloser
}

func (c *copyInput) CopyIn(ctx context.Context, _ int, _ bool) (io.ReadCloser, error) {
	data := c.data
	context.AfterFunc(ctx, func() { _ = data.Close() }) // which ends a Read that waits
	return data, nil
}

// applierOptions undo the defaults that an administrator may have meant for people.
var applierOptions = []Option{
	{"statement_timeout", "0"}, {"lock_timeout", "0"}, {"default_transaction_read_only", "off"}, {"default_transaction_isolation", "read committed"},
}

// ConnectApplier returns one that works until ctx ends.
func (e *Engine) ConnectApplier(ctx context.Context, sub *catalog.Subscription, options []Option) (*Applier, error) {
	database := e.Transactions.Head().Get(sub.Options.Database)
	if database == nil {
		return nil, state.ErrGone(sub.Options.Database)
	}
	a := &Applier{input: &copyInput{}}
	login := Login{Role: access.System.ID, User: "subscription", Database: database.Name}
	login.Options = append(append([]Option{{"application_name", sub.Options.Name}}, applierOptions...), options...)
	backend, err := e.Connect(ctx, login, a.input)
	if err != nil {
		return nil, err
	}
	a.backend, backend.applies = backend, true
	a.unwatch = context.AfterFunc(ctx, func() { backend.Terminate(context.Cause(ctx)) })
	return a, nil
}

// PID returns the backend's.
func (a *Applier) PID() uint32 { return a.backend.key.PID }

// Context ends when the applier must.
func (a *Applier) Context() context.Context { return a.backend.ctx }

// Close rolls back what has not been committed.
func (a *Applier) Close() {
	a.unwatch()
	a.backend.Close()
}

func (a *Applier) transaction() *Transaction {
	if a.backend.tx == nil {
		a.backend.Begin()
	}
	return a.backend.tx
}

// Run runs one statement, whose parameters are arrays of text. It returns how many rows that wrote, or else how many it gave.
func (a *Applier) Run(sql string, arrays ...types.Value) (rows int64, _ error) {
	parsed, err := parse.Split(sql)
	if err != nil {
		return 0, err
	} else if len(parsed) != 1 {
		return 0, sqlerr.New(sqlerr.SyntaxError, "a definition from the source is not one statement")
	}
	request := Request{Prepared: &Prepared{Statement: parsed[0]}}
	request.Arguments = func(*function.Env, []types.Type) ([]types.Value, error) { return arrays, nil }
	for range arrays {
		request.Parameters = append(request.Parameters, types.ArrayOf(types.Text))
	}
	x := a.transaction().newExecution(request)
	x.logged = true
	defer x.Close()
	err = x.Watch(func() error {
		if err := x.bindAndLock(); err != nil {
			return err
		}
		x.tx.queried = true
		return x.Run(InBlock, func(batch *vector.Batch) error {
			rows += int64(batch.Len)
			return nil
		})
	})
	return rows + x.acted.Rows, err
}

// Copy is Run for COPY FROM STDIN. It closes data.
func (a *Applier) Copy(sql string, data io.ReadCloser) (int64, error) {
	a.input.data = data
	defer func() {
		_ = data.Close() // it was only read
		a.input.data = nil
	}()
	return a.Run(sql)
}

// Try undoes the work if it fails.
func (a *Applier) Try(work func() error) error {
	tx := a.transaction()
	point := tx.Savepoint()
	err := work()
	if err != nil {
		tx.RollbackTo(point)
	}
	return err
}

// newest returns the stored part of the transaction, on the newest snapshot.
func (a *Applier) newest() (*txn.Txn, error) {
	tx := a.transaction()
	err := tx.refresh(a.backend.ctx)
	return tx.store, err
}

// Truncate empties a table, whatever refers to it.
func (a *Applier) Truncate(table catalog.ID) error {
	store, err := a.newest()
	if err != nil || store.Contents(table).Rows == 0 {
		return err
	}
	if store.IsCommitted(table) {
		if _, err := a.backend.locks.LockRelations(a.backend.ctx, []lock.Lock{txn.OnRelation(table, lock.AccessExclusive)}); err != nil {
			return err
		}
	}
	if store, err = a.newest(); err != nil {
		return err
	}
	return store.Truncate(table)
}

// Adopt returns the id of a table or type that is to be followed. A transaction that is writing the table will conflict.
func (a *Applier) Adopt(name catalog.Name, sub catalog.ID) (catalog.ID, error) {
	store, err := a.newest()
	if err != nil {
		return 0, err
	}
	relation := store.Relation(name)
	if relation == nil {
		return 0, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name)
	}
	id, rights := relation.Describe().ID, store.Access()
	table, isTable := relation.(*catalog.Table)
	switch other := store.Follower(id); {
	case other != nil && other.ID != sub:
		return 0, sqlerr.New(sqlerr.ObjectInUse, `subscription "%s" follows it already`, other.Options.Name)
	case !(access.Actor{Catalog: rights, ID: rights.Object(id).Owner}).IsSuperuser():
		return 0, sqlerr.New(sqlerr.InsufficientPrivilege, "it exists, and its owner is not a superuser")
	case isTable && table.Parent == nil && store.IsCommitted(id):
		return id, store.Inspect(id)
	}
	return id, nil
}

// Commit commits the transaction together with the progress that follows a subscription's, or fails with 40001 if that is
// no longer the newest. It returns the subscription as it then is.
func (a *Applier) Commit(sub *catalog.Subscription, progress catalog.Progress, objects map[string]*catalog.Followed) (*catalog.Subscription, error) {
	tx := a.transaction()
	// The first copy commits its tables side by side, so the last statement's snapshot may lack sub.
	if !tx.HasSnapshot() || tx.store.Subscription(sub.ID) != sub {
		if _, err := a.newest(); err != nil {
			return nil, err
		}
	}
	if err := tx.store.AdvanceSubscription(sub, progress, objects); err != nil {
		tx.Rollback()
		return nil, err
	}
	next := tx.store.Subscription(sub.ID)
	return next, tx.Commit()
}
