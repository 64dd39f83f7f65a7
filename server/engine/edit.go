package engine

import (
	"strings"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/ddl"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// edit makes one change to the catalog.
func (x *Execution) edit(edit statement.Edit) error {
	ctx, store := x.ctx, x.tx.store
	switch e := edit.(type) {
	case *statement.Create:
		return x.create(e)
	case *statement.Replace:
		if err := x.checkUnheldElsewhere(e.Relation); err != nil {
			return err
		}
		return x.replace(e.Relation)
	case *statement.Drop:
		if err := x.checkUnusedElsewhere(e); err != nil {
			return err
		}
		return x.drop(e.IDs, e.Cascade)
	case *statement.SetSubscription:
		return x.setSubscription(e)
	case *statement.DropSubscription:
		return x.dropSubscription(e.Subscription)
	case *statement.Truncate:
		return store.Truncate(e.Table)
	case *statement.Validate:
		x.validate(e.Key)
		return nil
	case *statement.ClaimRows:
		x.claimRows(e)
		return nil
	case *statement.Inspect:
		return store.Inspect(e.Table)
	case *statement.Restart:
		return store.Restart(ctx, e.Sequence, e.Value)
	case *statement.SetBuckets:
		return store.SetBuckets(e.Table, e.Buckets)
	case *statement.CreatePartition:
		if e.OnCommit != statement.KeepRows {
			x.onCommit[e.Partition.ID] = e.OnCommit
		}
		return store.CreatePartition(ctx, e.Table, e.Partition)
	case *statement.Attach:
		return store.AttachPartition(e.Table, e.Partition, e.Bound, e.Emptied)
	case *statement.Detach:
		return store.DetachPartition(e.Table, e.Partition)
	case *statement.Restore:
		return x.restore(e)
	case *statement.Comment:
		return store.Comment(e.Object, e.Column, e.Text)
	case *statement.CreateSchema:
		store.ActAs(e.Owner)
		return store.CreateSchema(ctx, e.Name)
	case *statement.RenameSchema:
		return store.Rename(e.ID, e.Name)
	case *statement.CreateDatabase:
		store.ActAs(e.Owner)
		return store.CreateDatabase(ctx, e.Name, e.Collation)
	case *statement.DropDatabase:
		return x.dropDatabase(e)
	case *statement.RestoreDatabase:
		return store.RestoreDatabase(x.env, e.Name, e.Moment)
	case *statement.RenameDatabase:
		return x.renameDatabase(e)
	case *statement.Configure:
		return x.configure(e)
	case *statement.ChangeWorkloadGroup:
		return x.changeWorkloadGroup(e)
	case *statement.Administer:
		return e.Change.Make(x.admin())
	}
	return sqlerr.Internal("cannot make the edit %T", edit)
}

func (x *Execution) schemaElement(e *statement.SchemaElement) error {
	path := x.facts.Settings.SearchPath
	x.facts.Settings.SearchPath = strings.TrimSuffix(text.QuoteIdentifier(e.Schema)+","+strings.TrimSpace(path), ",")
	ctx := x.contextIn(x.tx.store.Frozen(), e.Owner)
	x.facts.Settings.SearchPath = path
	bound, err := bind.Bind(e.Statement, ctx)
	if err == nil {
		err = authorize.Statement(ctx.Actor, bound)
	}
	if err != nil {
		return err
	}
	return x.takeEach(bound.Steps, true, Discard)
}

func (x *Execution) create(e *statement.Create) error {
	relation, err := x.storable(e.Relation)
	if err == nil {
		err = x.tx.store.Create(x.ctx, relation)
	}
	if err == nil && e.OnCommit != statement.KeepRows {
		x.onCommit[relation.Describe().ID] = e.OnCommit
	}
	return err
}

func (x *Execution) replace(relation catalog.Relation) error {
	if x.tx.store.ByID(relation.Describe().ID) == nil {
		return nil // an earlier step has dropped it
	} else if err := x.checkNonePending(relation); err != nil {
		return err
	}
	relation, err := x.storable(relation)
	if err != nil {
		return err
	}
	return x.tx.store.Alter(relation)
}

// storable returns a relation as the store's format can hold it.
func (x *Execution) storable(relation catalog.Relation) (catalog.Relation, error) {
	const namesByID = 2
	if x.tx.store.Format() >= namesByID {
		return relation, nil
	}
	return ddl.Spelled(x.contextIn(x.tx.store.Frozen(), 0), relation)
}

// drop tells the client what else a successful DROP took with it.
func (x *Execution) drop(ids []catalog.ID, cascade bool) error {
	dropped, err := x.tx.store.Drop(ids, cascade)
	if err != nil || len(dropped) == 0 {
		return err
	}
	lines := make([]string, len(dropped))
	for i, label := range dropped {
		lines[i] = "drop cascades to " + label
	}
	notice := sqlerr.New(sqlerr.SuccessfulCompletion, "%s", lines[0])
	if len(lines) > 1 {
		notice = sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(lines)).WithDetail("%s", strings.Join(lines, "\n"))
	}
	x.Notify(bind.Notice, notice)
	return nil
}

// restore learns only as it runs which sequences and enums come back with the table. What those take is asked for then.
func (x *Execution) restore(e *statement.Restore) error {
	user := viewOf(x.env).actor
	restored, err := x.tx.store.RestoreTable(x.env, e.Name, e.Source, e.Moment)
	if err != nil {
		return err
	}
	x.claimRows(&statement.ClaimRows{Table: x.tx.store.Relation(e.Name).Describe().ID, OnlyValid: true})
	user.Catalog = x.tx.store.Access()
	var needs []access.Need
	for _, id := range restored.ChangedSequences {
		needs = append(needs, access.Need{Kind: access.NeedOwnership, Role: user.ID, Object: user.Object(id)})
	}
	for _, id := range restored.RevivedIn {
		needs = append(needs, access.Need{Kind: access.NeedPrivilege, Role: user.ID, AnyOf: access.Create, Object: user.Object(id)})
	}
	return authorize.Needs(user, needs...)
}

func (x *Execution) admin() *access.Admin {
	actor := viewOf(x.env).actor
	actor.Catalog = x.tx.store.Access()
	return &access.Admin{
		Actor: actor, Context: x.ctx, Store: x.tx.store, Hash: auth.Hash, Drop: x.drop,
		InUse:  []catalog.ID{x.login.Role, catalog.ID(x.values().Identity.SessionUser), actor.ID},
		Notice: func(notice *sqlerr.Error) { x.Notify(bind.Notice, notice) },
		Warn:   func(warning *sqlerr.Error) { x.Notify(bind.Warning, warning) },
	}
}
