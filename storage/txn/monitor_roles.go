package txn

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// checkRolesKnown refuses a change that names a predefined role which a store of format 1 lacks.
func (t *Txn) checkRolesKnown(c state.Change) error {
	if t.Format() >= access.MonitoringFormat {
		return nil
	}
	var named []catalog.ID
	if d := cmp.Or(c.Create, c.Replace); d != nil {
		named = append(d.NamedRoles(), d.ID)
	} else if c.Secure != nil {
		named = c.Secure.Roles()
	} else if c.Configure != nil {
		named = []catalog.ID{c.Configure.Role}
	}
	if at := slices.IndexFunc(named, access.IsForMonitoring); at >= 0 {
		return t.RequireFormat(access.MonitoringFormat, "the role "+t.working.Get(named[at]).Name)
	}
	return nil
}
