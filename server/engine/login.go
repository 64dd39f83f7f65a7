package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/txn"
)

// logIn checks that the session's role may connect, and gives the session its first settings.
func (b *Backend) logIn(probe *txn.Txn) (*access.Role, error) {
	rights := probe.Access()
	user := access.Actor{Catalog: rights, ID: b.login.Role, Database: b.database}
	if !user.Self().Login {
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" is not permitted to log in`, b.login.User)
	} else if !user.Can(access.Connect, rights.Object(b.database)) {
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for database "%s"`, b.login.Database).
			WithDetail("User does not have CONNECT privilege.")
	}
	state := settings.NewState(settings.Names{Zone: canonicalZone, Encoding: canonicalEncoding})
	state.Adopt(probe.SystemSettings())
	assume(&state, settings.Identity{SessionUser: uint32(user.ID)}, rights, settings.AsDefault)
	set := func(name, value string) error {
		return b.change(&state, statement.Assignment{Name: name, Value: value}, settings.AsDefault, func() (access.Catalog, error) { return rights, nil })
	}
	for _, stored := range b.ownDefaults(probe) {
		if namesWorkloadGroup(stored.Name) { // a superuser has stored it
			_ = state.Set(stored.Name, stored.Value, settings.AsDefault) // it takes any text
		} else if err := set(stored.Name, stored.Value); err != nil {
			b.client.Notice(string(bind.Warning), sqlerr.From(err))
		}
	}
	for _, option := range b.login.Options {
		if err := set(option.Name, option.Value); err != nil {
			return nil, sqlerr.From(err)
		}
	}
	b.settings.Store(&state)
	return user.Self(), nil
}

// ownDefaults returns those of the database, then of the role, and last of the two together.
func (b *Backend) ownDefaults(probe *txn.Txn) []catalog.Default {
	rank := func(d catalog.Default) int { return 2*vector.Bit(d.Role != 0) + vector.Bit(d.Database != 0) }
	own := slices.DeleteFunc(probe.Defaults(), func(d catalog.Default) bool {
		return rank(d) == 0 || cmp.Or(d.Role, b.login.Role) != b.login.Role || cmp.Or(d.Database, b.database) != b.database
	})
	slices.SortStableFunc(own, func(a, b catalog.Default) int { return rank(a) - rank(b) })
	return own
}

// checkConnectionLimit counts a role's sessions on every node. The new one is among them
// already, so two that arrive together may both be refused, and cannot both be one too many.
func (e *Engine) checkConnectionLimit(ctx context.Context, role *access.Role) error {
	if role.ConnectionLimit == nil || role.Superuser {
		return nil
	}
	open := 0
	for _, session := range e.System.Sessions(ctx) {
		open += vector.Bit(session.Role == role.ID)
	}
	if max(open, 1) > *role.ConnectionLimit {
		return sqlerr.New(sqlerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	}
	return nil
}
