// Package authorize decides whether a bound statement may run. It denies by default.
//
// Binding declares what a statement needs, and stamps each scan and write with its own need.
// A statement that has steps and declares no need is refused, as is a scan or a write without a
// stamp, even for a superuser: to forget a check is then to fail every test of that statement.
// Nothing here does I/O.
package authorize

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// Statement fails unless the statement declares its needs, and the actor's catalog shows all of them to be met.
func Statement(actor access.Actor, stmt *statement.Statement) (err error) {
	if len(stmt.Steps) > 0 && len(stmt.Needs) == 0 {
		return undeclared(stmt.Name())
	}
	if err := Needs(actor, stmt.Needs...); err != nil {
		return err
	}
	stmt.Walk(func(node plan.Node) {
		if guarded, ok := node.(plan.Guarded); ok && err == nil {
			err = Needs(actor, guarded.Need())
		}
	})
	return err
}

// Needs fails at the first need that is not met. Each names its own role; the actor gives only the catalog and the database.
func Needs(actor access.Actor, needs ...access.Need) error {
	if actor.Catalog == nil {
		return undeclared("a statement without an actor")
	}
	for _, need := range needs {
		if err := check(actor.As(need.Role), need); err != nil {
			return err
		}
	}
	return nil
}

func check(role access.Actor, need access.Need) error {
	switch need.Kind {
	case access.NeedNothing, access.NeedAdmin:
		return nil
	case access.NeedPrivilege:
		return role.Meet(need, current(role, need.Object))
	case access.NeedOwnership:
		return role.RequireOwner(current(role, need.Object))
	case access.NeedSuperuser:
		return role.RequireSuperuser(need.To)
	case access.NeedCreateDB:
		if role.IsSuperuser() || role.Self().CreateDB {
			return nil
		}
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to %s", need.To)
	case access.NeedSetRole:
		return role.RequireCanBecome(need.Other)
	case access.NeedManagement:
		return role.RequireManager(role.As(need.Other).Self(), "alter")
	}
	return undeclared("a part of the statement")
}

// current returns an object's rights as they are now, or if the catalog lacks it, as they were last known.
func current(role access.Actor, known *access.Object) *access.Object {
	return cmp.Or(role.Object(known.ID), known)
}

func undeclared(what string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: %s does not declare what it needs", what)
}
