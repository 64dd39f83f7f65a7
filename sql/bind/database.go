package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// databaseOptions lists what each option may ask for: what every database is like anyway.
var databaseOptions = map[string][]string{
	"template": {"template0", "template1"}, "encoding": {"utf8", "utf-8", "unicode", "6"}, "tablespace": {"pg_default"},
	"locale": codePointLocales, "lc_collate": codePointLocales, "lc_ctype": codePointLocales, "builtin_locale": codePointLocales,
	"locale_provider": {"libc", "builtin"}, "connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"strategy": {"wal_log", "file_copy"},
}

var codePointLocales = []string{"c", "posix", "c.utf8", "c.utf-8"}

func (b *binder) createDatabase(n *pg.CreatedbStmt) (Statement, error) {
	options, err := readOptions(n.Options)
	if err != nil {
		return nil, err
	}
	stmt := &CreateDatabase{Name: n.Dbname}
	for i, option := range options {
		switch {
		case n.Options[i].GetDefElem().Arg == nil:
		case option.Name == "owner":
			if stmt.Owner, err = b.role(&pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CSTRING, Rolename: option.Value}); err == nil {
				err = b.Actor.RequireCanBecome(stmt.Owner)
			}
		case !slices.Contains(databaseOptions[option.Name], strings.ToLower(option.Value)):
			err = sqlerr.Unsupported("a database with %s = %s", strings.ToUpper(option.Name), option.Value).At(location(n.Options[i]))
		}
		if err != nil {
			return nil, err
		}
	}
	return stmt, b.requireCreateDB("create")
}

func (b *binder) dropDatabase(n *pg.DropdbStmt) (Statement, error) {
	return &DropDatabase{Name: n.Dbname, MissingOK: n.MissingOk, Force: len(n.Options) > 0}, b.requireDatabaseOwner(n.Dbname)
}
