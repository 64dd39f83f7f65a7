package txn

import "github.com/shoaldb/shoal/sql/catalog"

// Extensions returns those that have been created in the transaction's database.
func (t *Txn) Extensions() (extensions []*catalog.Extension) {
	for _, schema := range t.Schemas() {
		extensions = append(extensions, t.working.Extensions(schema.ID)...)
	}
	return extensions
}
