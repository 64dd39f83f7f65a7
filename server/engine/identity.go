package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// actorIn returns the role whose privileges the session is using.
func (b *Backend) actorIn(rights access.Catalog) access.Actor {
	who := b.values().Identity
	return access.Actor{Catalog: rights, ID: catalog.ID(cmp.Or(who.Role, who.SessionUser)), Database: b.database}
}

// user returns the role that is shown the statement's errors, whichever one a step runs for.
func (x *Execution) user() access.Actor {
	user := x.actorIn(x.tx.store.Access())
	return user.As(cmp.Or(x.request.Role, user.ID))
}

// currentRights returns the newest roles and privileges, without giving the transaction a snapshot.
func (b *Backend) currentRights(ctx context.Context) (access.Catalog, error) {
	rights, err := b.engine.Transactions.Access(ctx)
	if err == nil && b.tx != nil && b.tx.store != nil {
		rights = b.tx.store.Access()
	}
	return rights, err
}

// Recheck stops a statement that has been left open from outlasting a REVOKE.
func (x *Execution) Recheck(ctx context.Context) error {
	if !slices.ContainsFunc(x.Statement.Needs, func(need access.Need) bool { return need.Kind != access.NeedNothing }) {
		return nil
	}
	rights, err := x.currentRights(ctx)
	if err != nil {
		return err
	}
	return authorize.Needs(x.actorIn(rights), x.Statement.Needs...)
}

// rightsSource is called only by the few assignments that need roles.
type rightsSource func() (access.Catalog, error)

func (b *Backend) rightsNow() (access.Catalog, error) { return b.currentRights(b.ctx) }

// change makes one assignment, of a setting or of the identity.
func (b *Backend) change(state *settings.State, a statement.Assignment, scope settings.Scope, source rightsSource) error {
	a.Name = strings.ToLower(a.Name)
	if namesWorkloadGroup(a.Name) {
		if err := b.checkGroupChoice(state.Values().Identity, a, source); err != nil {
			return err
		}
	}
	switch {
	case a.Name == settings.RoleName || a.Name == settings.SessionUserName:
		rights, err := source()
		if err != nil {
			return err
		}
		who, err := b.identityAfter(state, a, access.Actor{Catalog: rights, Database: b.database})
		if err == nil {
			assume(state, who, rights, scope)
		}
		return err
	case a.Default:
		return state.Reset(a.Name, scope)
	}
	return state.Set(a.Name, a.Value, scope)
}

func (b *Backend) identityAfter(state *settings.State, a statement.Assignment, nobody access.Actor) (settings.Identity, error) {
	who, start := state.Values().Identity, state.StartingIdentity()
	switch {
	case a.Default && (a.Name == settings.SessionUserName || who.SessionUser == start.SessionUser):
		return start, nil
	case a.Default || a.Name == settings.RoleName && a.Value == "none":
		return settings.Identity{SessionUser: who.SessionUser}, nil
	}
	switch role := nobody.RoleNamed(a.Value); {
	case role == nil:
		return who, sqlerr.New(sqlerr.InvalidParameterValue, `role "%s" does not exist`, a.Value)
	case a.Name == settings.RoleName && nobody.As(catalog.ID(who.SessionUser)).CanBecome(role.ID):
		return settings.Identity{SessionUser: who.SessionUser, Role: uint32(role.ID)}, nil
	case a.Name == settings.SessionUserName && (role.ID == b.login.Role || nobody.As(b.login.Role).IsSuperuser()):
		return settings.Identity{SessionUser: uint32(role.ID)}, nil
	}
	return who, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set %s "%s"`, strings.ReplaceAll(a.Name, "_", " "), a.Value)
}

func assume(state *settings.State, who settings.Identity, rights access.Catalog, scope settings.Scope) {
	user := access.Actor{Catalog: rights, ID: catalog.ID(who.SessionUser)}
	current, role := user, "none"
	if who.Role != 0 {
		current = user.As(catalog.ID(who.Role))
		role = current.Self().Name
	}
	state.Assume(who, user.Self().Name, role, current.IsSuperuser(), scope)
}
