package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createEnum(n *pg.CreateEnumStmt) (*statement.Statement, error) {
	enum, err := b.newType(parse.Words(n.TypeName), types.ClassEnum)
	if err != nil {
		return nil, err
	}
	for _, label := range parse.Words(n.Vals) {
		if labelPosition(enum, label) >= 0 {
			return nil, sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" is given more than once`, label)
		} else if err := addMember(enum, len(enum.Members), label); err != nil {
			return nil, err
		}
	}
	return statement.New("CREATE TYPE", create(enum)), b.giveID(&enum.Header)
}

func labelPosition(enum *catalog.Type, label string) int {
	return slices.IndexFunc(enum.Members, func(m types.Member) bool { return m.Label == label })
}

func checkLabel(label string) error {
	if len(label) > bind.MaxNameBytes {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", bind.MaxNameBytes)
	}
	return nil
}

func addMember(enum *catalog.Type, place int, label string) error {
	var before, after string
	if place > 0 {
		before = enum.Members[place-1].Key
	}
	if place < len(enum.Members) {
		after = enum.Members[place].Key
	}
	enum.Members = slices.Insert(enum.Members, place, types.Member{Key: types.KeyBetween(before, after), Label: label})
	return checkLabel(label)
}

func (b *binder) alterEnum(n *pg.AlterEnumStmt) (*statement.Statement, error) {
	enum, err := b.ownedType(parse.Words(n.TypeName), types.ClassEnum)
	if err != nil {
		return nil, err
	} else if labelPosition(enum, n.NewVal) >= 0 {
		return statement.New("ALTER TYPE"), b.skipIf(n.SkipIfNewValExists, sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal))
	}
	// The empty string is a label too, so only the words tell what was given.
	tokens, err := b.Syntax().Tokens()
	if err != nil {
		return nil, err
	}
	tokens = tokens[1+2*len(n.TypeName):]
	renames, placed := tokens[0].Token == pg.Token_RENAME, slices.Contains([]pg.Token{pg.Token_BEFORE, pg.Token_AFTER}, tokens[len(tokens)-2].Token)
	place := labelPosition(enum, n.OldVal+n.NewValNeighbor)
	switch {
	case (renames || placed) && place < 0:
		err = sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not an existing enum label`, n.OldVal+n.NewValNeighbor)
	case renames:
		enum.Members[place].Label, err = n.NewVal, checkLabel(n.NewVal)
	case !placed:
		err = addMember(enum, len(enum.Members), n.NewVal)
	case n.NewValIsAfter:
		err = addMember(enum, place+1, n.NewVal)
	default:
		err = addMember(enum, place, n.NewVal)
	}
	if err != nil {
		return nil, err
	}
	steps, err := b.replaceWithDependents(enum)
	return statement.New("ALTER TYPE", steps...), err
}
