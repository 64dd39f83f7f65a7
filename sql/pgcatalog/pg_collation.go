package pgcatalog

import (
	"cmp"
	"hash/crc32"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/collation"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() { listers["pg_catalog.pg_collation"] = listCollations }

var (
	// fixedCollations have the OIDs that PostgreSQL gives them.
	fixedCollations  = map[string]uint32{"default": defaultCollationID, "C": cCollationID, "POSIX": 951, "ucs_basic": 962, "unicode": 963, "pg_c_utf8": 811}
	listedCollations = sync.OnceValue(collation.Listed)
)

// collationID returns 0 for no name. There are too many others to number, so their OIDs come from their names.
func collationID(name string) int {
	if name == "" {
		return 0
	}
	return int(cmp.Or(fixedCollations[name], 1<<30|crc32.ChecksumIEEE([]byte(name))>>2))
}

// localeOf returns the provider of a collation, and its locale as that provider spells it.
func localeOf(name string) (provider, locale string) {
	switch {
	case name == "default":
		return "d", ""
	case name == "ucs_basic", name == "pg_c_utf8":
		return "b", choose(name == "ucs_basic", "C", "C.UTF-8")
	case name == "unicode" || strings.HasSuffix(name, collation.ICUSuffix):
		return "i", collation.Locale(name)
	}
	return "c", name
}

func listCollations(d *Database, add func(row)) {
	for _, name := range d.directory().collations {
		provider, locale := localeOf(name)
		libc := choose(provider == "c", str(locale), types.Null)
		add(row{
			"oid": num(collationID(name)), "collname": str(name), "collnamespace": num(catalogSchemaID), "collowner": num(ownerID),
			"collprovider": str(provider), "collisdeterministic": yes, "collencoding": num(-1),
			"collcollate": libc, "collctype": libc, "colllocale": choose(provider == "c", types.Null, strOrNull(locale)),
		})
	}
}

// withLocale adds to a row of pg_database what it says of the database's collation.
func (d *Database) withLocale(id catalog.ID, r row) row {
	const codePoints = "C.UTF-8"
	provider, locale := "c", codePoints
	for _, database := range d.Source.Databases() {
		if database.ID == id && database.Collation != "" {
			provider, locale = localeOf(database.Collation)
		}
	}
	libc := str(choose(provider == "c", locale, codePoints))
	r["datlocprovider"], r["datcollate"], r["datctype"], r["datlocale"] = str(provider), libc, libc, choose(provider == "c", types.Null, str(locale))
	return r
}
