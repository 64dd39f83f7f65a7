package authorize_test

import (
	"cmp"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

const reader, stranger catalog.ID = 100, 101

// rights has two roles, of which one may read the one table.
type rights struct {
	access.Catalog
	table *access.Object
}

func (r rights) Role(id catalog.ID) *access.Role {
	return cmp.Or(r.Catalog.Role(id), &access.Role{ID: id})
}

func (r rights) Object(id catalog.ID) *access.Object {
	if id == r.table.ID {
		return r.table
	}
	return nil
}

func newTable(grants ...access.Grant) *access.Object {
	owner := access.System.ID
	return &access.Object{ID: 1, Kind: "table", Name: "t", Class: access.Table, Rights: access.Rights{Owner: owner, Grants: append(access.Table.Initial(owner), grants...)}}
}

var table = newTable(access.Grant{Grantee: reader, Grantor: access.System.ID, Privileges: access.Select})

func toRead(role catalog.ID) access.Need {
	return access.Need{Kind: access.NeedPrivilege, Role: role, AnyOf: access.Select, Object: table}
}

func running(root plan.Node, needs ...access.Need) *statement.Statement {
	stmt := statement.New("SELECT", &statement.Query{Plan: &plan.Query{Root: root}})
	stmt.Needs = needs
	return stmt
}

func stamped(need access.Need) *plan.Scan {
	scan := &plan.Scan{}
	scan.Stamp(need)
	return scan
}

func TestWhatDeclaresNoNeedIsRefusedEvenToASuperuser(t *testing.T) {
	nothing := access.Need{Kind: access.NeedNothing}
	for what, stmt := range map[string]*statement.Statement{
		"an edit":               statement.New("TRUNCATE TABLE", &statement.Truncate{Table: 1}),
		"a query":               running(&plan.Values{}),
		"a need without a kind": running(&plan.Values{}, access.Need{Role: access.System.ID}),
		"a scan":                running(&plan.Join{Left: stamped(toRead(access.System.ID)), Right: &plan.Scan{}}, nothing),
		"a write":               running(&plan.Write{Unary: plan.Over(&plan.Values{})}, nothing),
	} {
		if err := authorize.Statement(access.System, stmt); !sqlerr.Is(err, sqlerr.InsufficientPrivilege) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	if err := authorize.Statement(access.Actor{}, running(&plan.Values{}, nothing)); !sqlerr.Is(err, sqlerr.InsufficientPrivilege) {
		t.Errorf("no actor gave %v", err)
	}
}

func TestEachNeedIsThatOfItsOwnRole(t *testing.T) {
	actor := access.Actor{Catalog: rights{access.System.Catalog, table}, ID: stranger}
	for _, c := range []struct {
		what    string
		stmt    *statement.Statement
		allowed bool
	}{
		{"a scan for a view's owner", running(stamped(toRead(reader)), toRead(reader)), true},
		{"a scan for the user", running(stamped(toRead(stranger)), toRead(reader)), false},
		{"a need that no scan has", running(stamped(toRead(reader)), toRead(stranger)), false},
		{"ownership", running(&plan.Values{}, access.Need{Kind: access.NeedOwnership, Role: reader, Object: table}), false},
		{"an attribute", running(&plan.Values{}, access.Need{Kind: access.NeedCreateDB, Role: reader}), false},
		{"no steps", statement.New("DROP TABLE"), true},
	} {
		if err := authorize.Statement(actor, c.stmt); (err == nil) != c.allowed {
			t.Errorf("%s gave %v", c.what, err)
		}
	}
}

func TestANeedIsJudgedByTheRightsOfNow(t *testing.T) {
	revoked := access.Actor{Catalog: rights{access.System.Catalog, newTable()}, ID: reader}
	if err := authorize.Needs(revoked, toRead(reader)); !sqlerr.Is(err, sqlerr.InsufficientPrivilege) {
		t.Errorf("a privilege that has been revoked gave %v", err)
	}
}
