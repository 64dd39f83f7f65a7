package pgcatalog

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// These two have the passwords' verifiers, for PgBouncer's auth_query and for pg_dumpall. Each verifier is a read of the store,
// so the scan's conditions are first tried on the roles' names.
var secretRelations = map[string]struct {
	name, verifier string
	describe       func(*Database, *access.Role) row
}{
	"pg_authid": {"rolname", "rolpassword", (*Database).describeRole},
	"pg_shadow": {"usename", "passwd", (*Database).describeUser},
}

func (b *builtin) isSecret() bool {
	_, secret := secretRelations[b.Name.Name]
	return secret
}

func (b *builtin) fillWithVerifiers(d *Database, rows *vector.Table, preselect catalog.Preselect) error {
	relation, roles := secretRelations[b.Name.Name], d.Actor.Roles()
	names := vector.FromValues(types.Name, mapped(roles, func(role *access.Role) types.Value { return str(role.Name) })...)
	if kept, narrowed := preselect(len(roles), map[int]*vector.Vector{b.Find(relation.name): names}); narrowed {
		roles = mapped(kept, func(at int) *access.Role { return roles[at] })
	}
	for _, role := range roles {
		r := relation.describe(d, role)
		if r == nil {
			continue
		}
		verifier, err := d.Verifier(role)
		if err != nil {
			return err
		}
		r[relation.verifier] = strOrNull(verifier)
		b.appendRow(rows, r)
	}
	return nil
}
