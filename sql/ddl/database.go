package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// databaseOptions lists what each option may ask for: what every database is like anyway.
var databaseOptions = map[string][]string{
	"template": {"template0", "template1"}, "encoding": {"utf8", "utf-8", "unicode", "6"}, "tablespace": {"pg_default"},
	"locale": codePointLocales, "lc_collate": codePointLocales, "lc_ctype": codePointLocales, "builtin_locale": codePointLocales,
	"locale_provider": {"libc", "builtin"}, "connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"strategy": {"wal_log", "file_copy"},
}

var codePointLocales = []string{"c", "posix", "c.utf8", "c.utf-8"}

func (b *binder) createDatabase(n *pg.CreatedbStmt) (*statement.Statement, error) {
	options, err := parse.ReadOptions(n.Options)
	if err != nil {
		return nil, err
	}
	edit := &statement.CreateDatabase{Name: n.Dbname, Owner: b.Actor.ID}
	for i, option := range options {
		switch {
		case n.Options[i].GetDefElem().Arg == nil:
		case option.Name == "owner":
			edit.Owner, err = b.roleNamed(option.Value)
			if err == nil {
				err = b.requireCanBecome(edit.Owner)
			}
		case !slices.Contains(databaseOptions[option.Name], strings.ToLower(option.Value)):
			err = sqlerr.Unsupported("a database with %s = %s", strings.ToUpper(option.Name), option.Value).At(parse.Location(n.Options[i]))
		}
		if err != nil {
			return nil, err
		}
	}
	return standalone("CREATE DATABASE", edit), b.requireCreateDB("create")
}

func (b *binder) dropDatabase(n *pg.DropdbStmt) (*statement.Statement, error) {
	database, err := b.ownedDatabase(n.Dbname)
	switch {
	case sqlerr.Is(err, sqlerr.InvalidCatalogName):
		return standalone("DROP DATABASE"), b.skipIf(n.MissingOk || b.Describing(), sqlerr.From(err))
	case err != nil:
		return nil, err
	case database.ID == b.Actor.Database:
		return nil, sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
	}
	return standalone("DROP DATABASE", &statement.DropDatabase{Database: database, Force: len(n.Options) > 0}), nil
}

// restoreDatabase is for superusers, since a database that has been dropped has no owner.
func (b *binder) restoreDatabase(rv *pg.RangeVar) (*statement.Statement, error) {
	if rv.Schemaname != "" {
		return nil, sqlerr.At(rv.Location, sqlerr.SyntaxError, "database name cannot be qualified")
	}
	edit := &statement.RestoreDatabase{Name: rv.Relname, Moment: b.Syntax().Clauses.Moment}
	return standalone(string(parse.RestoreDatabase), edit), b.requireSuperuser("restore a database")
}

func (b *binder) renameDatabase(from, to string) (*statement.Statement, error) {
	database, err := b.ownedDatabase(from)
	if err == nil {
		err = b.requireCreateDB("rename")
	}
	if err != nil {
		return nil, err
	} else if database.ID == b.Actor.Database {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "current database cannot be renamed")
	}
	return statement.New("ALTER DATABASE", &statement.RenameDatabase{Database: database, Name: to}), nil
}

// standalone returns a statement that cannot run inside a transaction block.
func standalone(tag string, steps ...statement.Step) *statement.Statement {
	stmt := statement.New(tag, steps...)
	stmt.Standalone = true
	return stmt
}
