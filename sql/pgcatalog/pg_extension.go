package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/extension"
)

func init() {
	listers["pg_catalog.pg_extension"] = listExtensions
	listers["pg_catalog.pg_available_extensions"] = listAvailableExtensions
}

// plpgsqlExtensionID is below the users' OIDs, so pg_dump takes the extension for granted.
const plpgsqlExtensionID = 13668

// extensions returns those that the database has.
func (d *Database) extensions() []*catalog.Extension {
	plpgsql := catalog.Header{ID: plpgsqlExtensionID, Name: catalog.Name{Schema: catalogSchema, Name: extension.PLpgSQL}, Comment: extension.Named(extension.PLpgSQL).Comment}
	return append([]*catalog.Extension{{Header: plpgsql}}, d.Source.Extensions()...)
}

func listExtensions(d *Database, add func(row)) {
	for _, e := range d.extensions() {
		add(row{
			"oid": num(e.ID), "extname": str(e.Name.Name), "extowner": num(d.rightsOn(e).Owner),
			"extnamespace": num(d.schemas().ids[e.Name.Schema]), "extversion": str(extension.Named(e.Name.Name).Version),
		})
	}
}

func listAvailableExtensions(d *Database, add func(row)) {
	installed := d.extensions()
	for _, available := range extension.All {
		r := row{"name": str(available.Name), "default_version": str(available.Version), "comment": str(available.Comment)}
		if slices.ContainsFunc(installed, func(e *catalog.Extension) bool { return e.Name.Name == available.Name }) {
			r["installed_version"] = str(available.Version)
		}
		add(r)
	}
}
