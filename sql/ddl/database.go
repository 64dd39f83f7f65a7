package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/collation"
)

// databaseOptions lists what each option may ask for: what every database is like anyway.
var databaseOptions = map[string][]string{
	"template": {"template0", "template1"}, "encoding": {"utf8", "utf-8", "unicode", "6"}, "tablespace": {"pg_default"},
	"locale_provider": {"libc", "builtin", "icu"}, "connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"strategy": {"wal_log", "file_copy"},
}

// localeOptions name locales. Every database takes any of Unicode's letters for one, whatever lc_ctype says.
var localeOptions = []string{"locale", "lc_collate", "lc_ctype", "builtin_locale", "icu_locale"}

// databaseCollation returns the collation that the options of CREATE DATABASE choose, or nothing for code point order.
func databaseCollation(given map[string]string) (string, error) {
	name := cmp.Or(given["lc_collate"], given["locale"])
	switch provider := strings.ToLower(given["locale_provider"]); {
	case provider != "icu" && given["icu_locale"] != "":
		return "", sqlerr.New(sqlerr.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU")
	case provider == "builtin":
		name = cmp.Or(given["builtin_locale"], given["locale"])
	case provider == "icu":
		name = collation.Locale(cmp.Or(given["icu_locale"], given["locale"])) + collation.ICUSuffix
	}
	if slices.Contains([]string{"", "c", "posix", "c.utf8", "c.utf-8"}, strings.ToLower(name)) {
		return "", nil
	}
	err := collation.Check(name)
	if sqlerr.Is(err, sqlerr.UndefinedObject) || collation.Locale(name) == "" {
		err = sqlerr.New(sqlerr.WrongObjectType, `invalid locale name: "%s"`, strings.TrimSuffix(name, collation.ICUSuffix))
	}
	return name, err
}

func (b *binder) createDatabase(n *pg.CreatedbStmt) (*statement.Statement, error) {
	options, err := parse.ReadOptions(n.Options)
	if err != nil {
		return nil, err
	}
	edit := &statement.CreateDatabase{Name: n.Dbname, Owner: b.Actor.ID}
	given := map[string]string{}
	for i, option := range options {
		given[option.Name] = option.Value
		switch {
		case n.Options[i].GetDefElem().Arg == nil:
			delete(given, option.Name)
		case slices.Contains(localeOptions, option.Name):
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
	if edit.Collation, err = databaseCollation(given); err != nil {
		return nil, err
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
