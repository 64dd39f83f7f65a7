package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/charset"
)

func (b *Binder) copy(n *pg.CopyStmt) (*statement.Statement, error) {
	if n.IsProgram {
		return nil, sqlerr.Unsupported("COPY with a program").WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
	}
	options, err := parse.Map(n.Options, func(node *pg.Node) (plan.CopyOption, error) {
		// The tree has FORMAT json without its value.
		if lifted := b.stmt.Clauses.Options; len(lifted) > 0 && lifted[0].GetDefElem().Location == node.GetDefElem().Location {
			node = lifted[0]
		}
		option, err := parse.ReadOption(node)
		return plan.CopyOption(option), err
	})
	if err == nil {
		options, err = b.withClientEncoding(options)
	}
	if err == nil && n.Filename != "" {
		err = b.requireSuperuser("COPY to or from a file")
	}
	if err != nil {
		return nil, err
	}
	var targets []*pg.ResTarget
	for _, name := range parse.Words(n.Attlist) {
		targets = append(targets, &pg.ResTarget{Name: name, Location: parse.Nowhere})
	}
	if n.IsFrom {
		return b.copyFrom(n, targets, options)
	}
	var rows *statement.Statement
	switch {
	case n.Query == nil:
		rows, err = b.tableColumns(n.Relation, targets)
	case isWrite(n.Query):
		rows, err = b.writeStatement(n.Query)
	default:
		rows, err = b.selectStatement(n.Query.GetSelectStmt())
	}
	if err != nil {
		return nil, err
	} else if rows.Columns == nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	step := rows.Steps[0].(*statement.Query)
	step.Export = &statement.Export{Path: n.Filename, Columns: rows.Columns, Options: options}
	return &statement.Statement{Tag: "COPY", Count: statement.RowsReturned, Command: rows.Name(), Steps: rows.Steps}, nil
}

// withClientEncoding gives COPY the client's encoding, unless it names another.
func (b *Binder) withClientEncoding(options []plan.CopyOption) ([]plan.CopyOption, error) {
	encoding := b.Env.Settings.ClientEncoding
	format := func(names ...string) bool {
		return slices.ContainsFunc(options, func(o plan.CopyOption) bool { return o.Name == "format" && slices.Contains(names, o.Value) })
	}
	switch {
	case !charset.Named(encoding).NeedsConversion(), format("parquet", "json"): // those formats have UTF-8
	case format("binary"):
		return nil, sqlerr.Unsupported("binary COPY in a client encoding other than UTF8")
	case !slices.ContainsFunc(options, func(o plan.CopyOption) bool { return o.Name == "encoding" }):
		options = append(options, plan.CopyOption{Name: "encoding", Value: encoding})
	}
	return options, nil
}

func (b *Binder) tableColumns(rv *pg.RangeVar, targets []*pg.ResTarget) (*statement.Statement, error) {
	stored, err := b.LookupRelation(rv)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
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
	rel, err := b.open(stored, b.need(access.Select, stored))
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		b.mention(rel.columns[place].Ref())
	}
	rows := statement.New("COPY", b.step(plan.Keep(rel.node, pick(rel.columns, places))))
	rows.Columns = b.resultColumns(pick(rel.columns, places), pick(rel.names, places))
	return rows, nil
}

// copyFrom plans an INSERT from a scan of the input.
func (b *Binder) copyFrom(n *pg.CopyStmt, targets []*pg.ResTarget, options []plan.CopyOption) (*statement.Statement, error) {
	table, err := b.LookupTable(n.Relation)
	if err == nil {
		targets, err = copiedTargets(&table.Header, targets)
	}
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	in, err := b.newScope(nil).newInserter(n.Relation, access.Insert, targets)
	if err != nil {
		return nil, err
	}
	in.overriding, in.certain = pg.OverridingKind_OVERRIDING_SYSTEM_VALUE, true
	source, err := in.copySource(n.Filename, options)
	if err != nil {
		return nil, err
	}
	input := b.scan(source, in.stamp)
	values, err := parse.Map(refs(input.columns), func(read *expr.Expr) (*expr.Expr, error) { return in.checked(read, in.declaredType(read), true) })
	if err == nil {
		values, err = in.complete(values)
	}
	if err != nil {
		return nil, err
	}
	input.names = catalog.Names(in.table.Columns)
	rows := in.reshape(input, values)
	if n.WhereClause != nil {
		if rows, err = in.copyWhere(rows, n.WhereClause); err != nil {
			return nil, err
		}
	}
	rel, err := in.store("COPY", rows, change{row: refs(rows.Columns())})
	if err != nil {
		return nil, err
	}
	bound := b.counted(rel.write, rel.node)
	bound.Command = "COPY FROM"
	return bound, nil
}

func (in *inserter) copySource(path string, options []plan.CopyOption) (_ plan.Source, err error) {
	columns, how := pick(in.table.Columns, in.places), plan.Copy{Table: in.table.Name.Name, MorselRows: in.table.RowsPerBlock, Options: options}
	if slices.ContainsFunc(options, func(option plan.CopyOption) bool { return option.Name == "default" }) {
		how.Defaults, err = parse.Map(in.places, func(place int) (*expr.Expr, error) {
			if column := in.table.Columns[place]; column.Default+in.domainDefault(column) == "" {
				return nil, nil
			}
			return in.defaultOf(place)
		})
	}
	if err == nil {
		how.Checks, err = in.readerChecks(columns)
	}
	switch {
	case err != nil:
		return nil, err
	case in.Host == nil || in.Describing():
		return &plan.Stdin{Fields: columns, Copy: how}, nil
	}
	// The input may be large or slow, so it is not looked at for a user who may not load it.
	in.needOnTarget(access.Insert, in.places)
	if err := authorize.Needs(in.Actor, in.needs...); err != nil {
		return nil, err
	} else if _, err := in.isPoliced(in.stamp); err != nil {
		return nil, err
	}
	return in.Host.DescribeCopy(path, columns, how)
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
