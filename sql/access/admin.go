package access

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Store is a transaction, as an Admin changes it. It checks no permission.
type Store interface {
	// Access returns the catalog with the changes so far.
	Access() Catalog
	// PutRole replaces a role, or adds it and sets its ID if that is 0.
	PutRole(ctx context.Context, role *Role) error
	// SetPassword keeps a verifier among the secrets. Nil removes the password.
	SetPassword(ctx context.Context, role catalog.ID, verifier []byte) error
	DropRole(id catalog.ID) error
	Secure(id catalog.ID, rights Rights) error
}

// Admin carries out one statement about roles or privileges, as far as its Actor is allowed to.
// After an error the store must be rolled back.
type Admin struct {
	Actor
	Context context.Context
	Store   Store
	// InUse are the roles that the session has logged in as or become.
	InUse []catalog.ID
	// Hash turns a password into a verifier.
	Hash func(password string) ([]byte, error)
	// Drop removes objects, and with cascade what depends on them.
	Drop         func(ids []catalog.ID, cascade bool) error
	Notice, Warn func(*sqlerr.Error)
}

// changed lets the rest of the statement see what the store has just been told.
func (a *Admin) changed(err error) error {
	a.Catalog = a.Store.Access()
	return err
}

func (a *Admin) put(role *Role) error { return a.changed(a.Store.PutRole(a.Context, role)) }

func (a *Admin) secure(o *Object, rights Rights) error {
	return a.changed(a.Store.Secure(o.ID, rights))
}

// role finds one that was there when the statement was bound.
func (a *Admin) role(id catalog.ID) (*Role, error) {
	if role := a.Role(id); role != nil {
		return role, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "role with OID %d does not exist", id)
}

func (a *Admin) object(id catalog.ID) (*Object, error) {
	if o := a.Object(id); o != nil {
		return o, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "the object with OID %d does not exist", id)
}

// forEach stops at the first error.
func forEach[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}
