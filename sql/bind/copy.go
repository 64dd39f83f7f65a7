package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (b *binder) copy(n *pg.CopyStmt) (Statement, error) {
	if n.IsProgram {
		return nil, sqlerr.Unsupported("COPY with a program").WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
	}
	options, err := readOptions(n.Options)
	if err == nil && n.Filename != "" {
		err = b.requireSuperuser("COPY to or from a file")
	}
	if err != nil {
		return nil, err
	}
	var targets []*pg.ResTarget
	for _, name := range words(n.Attlist) {
		targets = append(targets, &pg.ResTarget{Name: name, Location: nowhere})
	}
	if n.IsFrom {
		return b.copyFrom(n, targets, options)
	}
	out := &CopyTo{Path: n.Filename, Options: options}
	switch stmt := n.Query.GetSelectStmt(); {
	case n.Query == nil:
		out.Query, err = b.tableColumns(n.Relation, targets)
	case stmt == nil:
		err = sqlerr.Unsupported("COPY of a data-modifying statement")
	default:
		out.Query, err = b.plan(stmt)
	}
	return out, err
}

func (b *binder) tableColumns(rv *pg.RangeVar, targets []*pg.ResTarget) (*plan.Query, error) {
	stored, err := b.lookupRelation(rv)
	if err != nil {
		return nil, unlocated(err)
	} else if _, isView := stored.(*catalog.View); isView {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy from view "%s"`, rv.Relname).WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	if targets, err = copiedTargets(stored.Describe(), targets); err != nil {
		return nil, err
	}
	places, err := targetPlaces(stored.Describe(), targets)
	if err != nil {
		return nil, err
	}
	b.need(access.Select, stored)
	rel, err := b.read(stored)
	if err != nil {
		return nil, err
	}
	return &plan.Query{Root: plan.Keep(rel.node, pick(rel.columns, places)), Names: pick(rel.names, places), IDs: b.ids}, nil
}

func (b *binder) copyFrom(n *pg.CopyStmt, targets []*pg.ResTarget, options []Option) (Statement, error) {
	table, err := b.lookupTable(n.Relation)
	if err == nil {
		targets, err = copiedTargets(&table.Header, targets)
	}
	if err != nil {
		return nil, unlocated(err)
	}
	in, err := b.newInserter(n.Relation, targets)
	if err != nil {
		return nil, err
	}
	in.overriding, in.certain = pg.OverridingKind_OVERRIDING_SYSTEM_VALUE, true
	b.need(access.Insert, in.table)
	columns := pick(in.table.Columns, in.places)
	input := &plan.External{Name: cmp.Or(n.Filename, "STDIN"), Output: b.newColumns(columns)}
	var drawn []*expr.Expr
	for place, column := range table.Columns {
		if slices.Contains(in.places, place) {
			continue
		} else if value, err := in.defaultOf(place); err != nil {
			return nil, err
		} else if value.IsSequential() {
			supplied := b.ids.Column(column.Name, column.Type)
			drawn, input.Output, in.defaults[place] = append(drawn, value), append(input.Output, supplied), supplied.Ref()
		}
	}
	values, err := in.complete(refs(input.Output[:len(columns)]))
	if err != nil {
		return nil, err
	}
	rows := in.reshape(&relation{node: input, columns: input.Output, names: storedNames(in.table.Columns)}, values)
	if n.WhereClause != nil {
		if rows, err = in.copyWhere(rows, n.WhereClause); err != nil {
			return nil, err
		}
	}
	insert, err := b.write(in.table, rows)
	if err != nil {
		return nil, err
	}
	stmt := &CopyFrom{Path: n.Filename, Insert: *insert, Input: input, Columns: columns, Drawn: drawn, Options: options}
	if slices.ContainsFunc(options, func(option Option) bool { return option.Name == "default" }) {
		stmt.Defaults, err = mapAll(in.places, func(place int) (*expr.Expr, error) {
			if in.table.Columns[place].Default == "" {
				return nil, nil
			}
			return in.defaultOf(place)
		})
	}
	return stmt, err
}

func (in *inserter) copyWhere(rows plan.Node, syntax *pg.Node) (plan.Node, error) {
	columns := slices.Clone(rows.Columns())
	in.scope = in.rowScope(&in.table.Header, columns)
	condition, err := in.condition(inCopyWhere, "WHERE", syntax)
	if err != nil {
		return nil, err
	}
	return plan.Keep(in.filter(rows, condition), columns), nil
}
