package ddl

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createDomain(n *pg.CreateDomainStmt) (*statement.Statement, error) {
	domain, err := b.newType(parse.Words(n.Domainname), types.ClassDomain)
	if err != nil {
		return nil, err
	}
	domain.Columns = []catalog.Column{{ID: 1, Name: "value"}}
	base := domain.Base()
	if err := b.setType(base, &pg.ColumnDef{TypeName: n.TypeName, CollClause: n.CollClause}); err != nil {
		return nil, err
	} else if checkColumns(domain.Columns) != nil {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base.Type)
	}
	if base.Declared().IsDomain() {
		beneath := b.DomainOf(base.Declared()).Base()
		base.Default, base.Uses = beneath.Default, beneath.Uses
	}
	written := map[pg.ConstrType]bool{}
	for _, node := range n.Constraints {
		c := node.GetConstraint()
		switch {
		case c.Contype == pg.ConstrType_CONSTR_DEFAULT && written[c.Contype]:
			err = sqlerr.New(sqlerr.SyntaxError, "multiple default expressions")
		case c.Contype == pg.ConstrType_CONSTR_DEFAULT:
			err = b.setDomainDefault(domain, c.RawExpr)
		case c.Contype != pg.ConstrType_CONSTR_NULL:
			err = b.constrainDomain(domain, c)
		}
		written[c.Contype] = true
		if err != nil {
			return nil, err
		} else if written[pg.ConstrType_CONSTR_NULL] && written[pg.ConstrType_CONSTR_NOTNULL] {
			return nil, sqlerr.New(sqlerr.SyntaxError, "conflicting NULL/NOT NULL constraints")
		}
	}
	return statement.New("CREATE DOMAIN", create(domain)), b.giveID(&domain.Header)
}

// setDomainDefault drops the default if syntax is nil.
func (b *binder) setDomainDefault(domain *catalog.Type, syntax *pg.Node) error {
	column := *domain.Base()
	column.Name, column.Default, column.Uses = domain.Name.Name, "", nil
	if syntax != nil && !syntax.GetAConst().GetIsnull() {
		if err := b.setDefault(&column, syntax); err != nil {
			return err
		}
	}
	domain.Base().Default, domain.Base().Uses = column.Default, column.Uses
	return nil
}

// constrainDomain adds a constraint, unless that is a NOT NULL and it has one.
func (b *binder) constrainDomain(domain *catalog.Type, n *pg.Constraint) error {
	c, suffix := catalog.Constraint{Kind: catalog.NotNull, Name: n.Conname}, "_not_null"
	switch kind := strings.TrimPrefix(n.Contype.String(), "CONSTR_"); {
	case n.IsNoInherit:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "constraints for domains cannot be marked NO INHERIT")
	case strings.HasPrefix(kind, "ATTR_"):
		return sqlerr.New(sqlerr.FeatureNotSupported, "specifying constraint deferrability not supported for domains")
	case n.Contype == pg.ConstrType_CONSTR_CHECK:
		stored, err := b.ResolveCheck(&domain.Header, n.RawExpr)
		if err != nil {
			return err
		}
		c.Kind, c.Columns, c.Condition, c.Uses, c.Unverified, suffix = catalog.Check, stored.Reads, stored.Text, stored.Uses, n.SkipValidation, "_check"
		c.Uses = slices.DeleteFunc(c.Uses, func(id catalog.ID) bool { return id == domain.ID })
	case n.Contype != pg.ConstrType_CONSTR_NOTNULL:
		return sqlerr.At(n.Location, sqlerr.SyntaxError, "%s constraints not possible for domains", strings.ToLower(kind))
	case domain.NotNull() >= 0:
		return nil
	}
	if domain.FindConstraint(c.Name) >= 0 {
		return duplicateDomainConstraint(domain, c.Name)
	}
	for i, label := 1, suffix; c.Name == "" || domain.FindConstraint(c.Name) >= 0; i, label = i+1, suffix+strconv.Itoa(i) {
		stem := domain.Name.Name
		c.Name = strings.ToValidUTF8(stem[:min(len(stem), bind.MaxNameBytes-len(label))], "") + label
	}
	domain.Constraints = append(domain.Constraints, c)
	return nil
}

func duplicateDomainConstraint(domain *catalog.Type, name string) error {
	return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, name, domain.Name.Name)
}

func undefinedDomainConstraint(domain *catalog.Type, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, domain.Name.Name)
}

func (b *binder) alterDomain(n *pg.AlterDomainStmt) (*statement.Statement, error) {
	const setDefault, dropNotNull, setNotNull, add, drop = "T", "N", "O", "C", "X"
	domain, err := b.ownedType(parse.Words(n.TypeName), types.ClassDomain)
	if err != nil {
		return nil, err
	}
	had, place := slices.Clone(domain.Constraints), domain.FindConstraint(n.Name)
	switch {
	case n.Subtype == setDefault:
		err = b.setDomainDefault(domain, n.Def)
	case n.Subtype == dropNotNull:
		domain.Constraints = slices.DeleteFunc(domain.Constraints, func(c catalog.Constraint) bool { return c.Kind == catalog.NotNull })
	case n.Subtype == setNotNull:
		err = b.constrainDomain(domain, &pg.Constraint{Contype: pg.ConstrType_CONSTR_NOTNULL})
	case n.Subtype == add:
		err = b.constrainDomain(domain, n.Def.GetConstraint())
	case place < 0:
		err = b.skipIf(n.MissingOk, undefinedDomainConstraint(domain, n.Name))
	case n.Subtype == drop:
		domain.Constraints = slices.Delete(domain.Constraints, place, place+1)
	case domain.Constraints[place].Kind != catalog.Check:
		err = sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" of domain "%s" is not a check constraint`, n.Name, domain.Name.Name)
	default:
		domain.Constraints[place].Unverified = false
	}
	stmt := statement.New("ALTER DOMAIN", replace(domain))
	for _, c := range domain.Constraints {
		verified := func(old catalog.Constraint) bool { return old.Name == c.Name && !old.Unverified }
		if err == nil && !c.Unverified && !slices.ContainsFunc(had, verified) {
			var steps []statement.Step
			steps, err = b.verifyDomain(domain, c)
			stmt.Steps = append(stmt.Steps, steps...)
		}
	}
	return stmt, err
}

// verifyDomain returns the steps that fail unless every stored value of a domain meets a constraint.
func (b *binder) verifyDomain(domain *catalog.Type, c catalog.Constraint) (steps []statement.Step, _ error) {
	for _, h := range storedIn(b.holdersOf(domain)) {
		table := h.relation.(*catalog.Table)
		rows := b.RowsOf(table, b.Catalog.Contents(table.ID), access.Need{Kind: access.NeedNothing, Role: b.Actor.ID}) // no row is shown
		step, err := rows.RequireDomain(table, h.place, domain, c)
		if err != nil {
			return nil, err
		}
		steps = append(steps, &statement.Inspect{Table: table.ID}, step)
	}
	return steps, nil
}

// editDomainConstraint binds a statement that changes what one is called, or its comment.
func (b *binder) editDomainConstraint(tag string, object *pg.Node, name string, edit func(*catalog.Type, *catalog.Constraint) error) (*statement.Statement, error) {
	domain, err := b.ownedType(typePath(object), types.ClassDomain)
	if err != nil {
		return nil, err
	}
	place := domain.FindConstraint(name)
	if place < 0 {
		return nil, undefinedDomainConstraint(domain, name)
	}
	return statement.New(tag, replace(domain)), edit(domain, &domain.Constraints[place])
}

func (b *binder) renameDomainConstraint(n *pg.RenameStmt) (*statement.Statement, error) {
	return b.editDomainConstraint("ALTER DOMAIN", n.Object, n.Subname, func(domain *catalog.Type, c *catalog.Constraint) error {
		if domain.FindConstraint(n.Newname) >= 0 {
			return duplicateDomainConstraint(domain, n.Newname)
		}
		c.Name = n.Newname
		return nil
	})
}

func (b *binder) commentOnDomainConstraint(n *pg.CommentStmt) (*statement.Statement, error) {
	parts := n.Object.GetList().Items
	return b.editDomainConstraint("COMMENT", parts[0], parse.LastWord(parts), func(_ *catalog.Type, c *catalog.Constraint) error {
		c.Comment = n.Comment
		return nil
	})
}
