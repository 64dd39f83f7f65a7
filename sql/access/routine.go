package access

import "github.com/shoaldb/shoal/sql/catalog"

// OfRoutine returns the rights on a routine. One that only an older snapshot has is left to superusers.
func OfRoutine(c Catalog, r *catalog.Routine) *Object {
	if stored := c.Object(r.ID); stored != nil {
		return stored
	}
	return &Object{ID: r.ID, Kind: string(r.Kind), Name: r.Name.Name, Class: Function, Rights: Rights{Owner: BootstrapSuperuser, Grants: ACL{}}}
}
