package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// actorIn returns the role whose privileges the session is using.
func (s *Session) actorIn(rights access.Catalog) access.Actor {
	who := s.values().Identity
	return access.Actor{Catalog: rights, ID: catalog.ID(cmp.Or(who.Role, who.SessionUser)), Database: s.database}
}

// currentRights returns the newest roles and privileges, without giving the transaction a snapshot.
func (s *Session) currentRights(ctx context.Context) (access.Catalog, error) {
	rights, err := s.engine.Transactions.Access(ctx)
	if err == nil && s.tx != nil && s.tx.store != nil {
		rights = s.tx.store.Access()
	}
	return rights, err
}

// recheck stops a portal that has been left open from outlasting a REVOKE.
func (s *Session) recheck(ctx context.Context, p *portal) error {
	if len(p.needs) == 0 {
		return nil
	}
	rights, err := s.currentRights(ctx)
	if err != nil {
		return err
	}
	return s.actorIn(rights).Meets(p.needs)
}

// rightsSource is called only by the few assignments that need roles.
type rightsSource func() (access.Catalog, error)

func (s *Session) rightsNow() (access.Catalog, error) { return s.currentRights(s.ctx) }

// change makes one assignment, of a setting or of the identity.
func (s *Session) change(state *settings.State, a bind.Assignment, scope settings.Scope, source rightsSource) error {
	switch a.Name = strings.ToLower(a.Name); {
	case a.Name == settings.RoleName || a.Name == settings.SessionUserName:
		rights, err := source()
		if err != nil {
			return err
		}
		who, err := s.identityAfter(state, a, access.Actor{Catalog: rights, Database: s.database})
		if err == nil {
			assume(state, who, rights, scope)
		}
		return err
	case a.Default:
		return state.Reset(a.Name, scope)
	}
	return state.Set(a.Name, a.Value, scope)
}

func (s *Session) identityAfter(state *settings.State, a bind.Assignment, nobody access.Actor) (settings.Identity, error) {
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
	case a.Name == settings.SessionUserName && (role.ID == s.login.Role || nobody.As(s.login.Role).IsSuperuser()):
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

func (s *Session) administer(p *portal, stmt *bind.Administer) error {
	if err := s.runPart(p, stmt.First); err != nil {
		return err
	}
	store := s.tx.store
	actor := s.actorIn(store.Access())
	return stmt.Run(&access.Admin{
		Actor: actor, Context: p.env.Context, Store: store, Hash: auth.Hash,
		InUse:  []catalog.ID{s.login.Role, catalog.ID(s.values().Identity.SessionUser), actor.ID},
		Drop:   func(ids []catalog.ID, cascade bool) error { return s.announceCascade(store.Drop(ids, cascade)) },
		Notice: func(notice *sqlerr.Error) { s.notify(bind.Notice, notice) },
		Warn:   func(warning *sqlerr.Error) { s.notify(bind.Warning, warning) },
	})
}

// withoutRow takes the values out of a constraint's error, for a user who may change a table and not read it.
func (p *portal) withoutRow(table *catalog.Table, err error) error {
	failure := sqlerr.From(err)
	if !strings.HasPrefix(string(failure.Code), "23") || p.actor.Can(access.Select, access.OfRelation(p.actor.Catalog, table)) {
		return err
	}
	return failure.WithDetail("")
}
