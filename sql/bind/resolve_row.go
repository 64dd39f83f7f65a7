package bind

import (
	"maps"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Expression is an expression over a table's row, as it is stored.
type Expression struct {
	Text string
	// Reads lists the columns that Text calls $1 onwards.
	Reads []catalog.ColumnID
	// Uses has the sequences and types that it names.
	Uses []catalog.ID
}

// conditionColumn is the target of an expression that must be a boolean.
var conditionColumn = catalog.Column{Name: "condition", Type: types.Bool}

// ResolveDefault binds a column's new DEFAULT.
func (b *Binder) ResolveDefault(column catalog.Column, syntax *pg.Node) (Expression, error) {
	return b.resolver().resolveRow(proto.CloneOf(syntax), nil, func(r *Binder, tree *pg.Node) error {
		value, err := r.newScope(nil).exprIn(inDefault, tree)
		if sqlerr.Is(err, sqlerr.UndefinedColumn) {
			return sqlerr.At(parse.Location(tree), sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
		} else if err != nil {
			return err
		} else if len(r.schedule([]*expr.Expr{value})) > 0 { // it would be evaluated once for many rows
			return sqlerr.Unsupported("a DEFAULT that tests a volatile value repeatedly").At(parse.Location(tree))
		}
		_, err = r.assignStored(value, column, "default expression")
		return err
	})
}

// ResolveCheck binds a table's new CHECK.
func (b *Binder) ResolveCheck(table *catalog.Header, syntax *pg.Node) (Expression, error) {
	return b.resolver().resolveRow(proto.CloneOf(syntax), nil, func(r *Binder, tree *pg.Node) error {
		e, err := r.rowScope(table, r.newColumns(table.Columns)).condition(inCheck, "CHECK", tree)
		if err == nil && (len(r.schedule([]*expr.Expr{e})) > 0 || e.Any(func(part *expr.Expr) bool { return part.Type == types.Record })) {
			return sqlerr.Unsupported("a CHECK on a record, or that tests a volatile value repeatedly").At(parse.Location(tree))
		}
		return err
	})
}

// Purpose says what an expression whose value depends on the row alone is for.
type Purpose struct {
	Name string
	// Target, unless nil, is the column that the value must fit.
	Target *catalog.Column
}

// The purposes that have no column of their own.
var (
	IndexKey       = Purpose{Name: "index expression"}
	IndexPredicate = Purpose{Name: "index predicate", Target: &conditionColumn}
)

// ResolveImmutable binds such an expression. Its columns are numbered on from those that other texts of its object read.
func (b *Binder) ResolveImmutable(table *catalog.Header, syntax *pg.Node, purpose Purpose, reads []catalog.ColumnID) (Expression, error) {
	return b.resolver().resolveRow(proto.CloneOf(syntax), reads, func(r *Binder, tree *pg.Node) error {
		e, err := r.rowScope(table, r.newColumns(table.Columns)).exprIn(clause{name: purpose.Name + "s", noSubqueries: true}, tree)
		if err != nil {
			return err
		} else if len(r.schedule([]*expr.Expr{e})) > 0 || e.Volatility() != function.Immutable {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, "%s is not immutable", purpose.Name)
		} else if purpose.Target != nil {
			_, err = r.assignStored(e, *purpose.Target, "expression")
		}
		return err
	})
}

// ResolveStored binds a stored expression again, and pins any names that its text has. A target of nil takes any type.
func (b *Binder) ResolveStored(table *catalog.Header, stored Expression, target *catalog.Column) (Expression, error) {
	return b.resolveStored(table, stored, target, nil)
}

// FixTypes is ResolveStored that also writes out the casts that depend on a column's type: those of
// the column itself, and of bare literals like it. Otherwise they would follow the type that it is given next.
func (b *Binder) FixTypes(table *catalog.Header, stored Expression, target *catalog.Column, column catalog.Column) (Expression, error) {
	return b.resolveStored(table, stored, target, &column)
}

func (b *Binder) resolveStored(table *catalog.Header, stored Expression, target, fixed *catalog.Column) (Expression, error) {
	tree, err := parse.Expression(stored.Text)
	if err != nil {
		return stored, err
	}
	nameColumns(tree, table, stored.Reads)
	resolved, err := b.storedResolver().resolveRow(tree, stored.Reads, func(r *Binder, tree *pg.Node) error {
		row := r.newColumns(table.Columns)
		e, err := r.rowScope(table, row).exprIn(inCheck, tree)
		if err == nil && target != nil {
			_, err = r.assignStored(e, *target, "expression")
		}
		if err == nil && fixed != nil {
			r.writeCasts(tree, e, row[table.Position(fixed.ID)], fixed.Domain != nil)
		}
		return err
	})
	resolved.Uses = stored.Uses
	return resolved, sqlerr.Unlocated(err)
}

func (b *Binder) resolveRow(tree *pg.Node, reads []catalog.ColumnID, bind func(*Binder, *pg.Node) error) (Expression, error) {
	err := bind(b, tree)
	if err != nil {
		return Expression{}, err
	}
	stored := Expression{Reads: slices.Clone(reads)}
	parse.Walk(tree, func(node, _ *pg.Node) {
		ref := node.GetColumnRef()
		if ref == nil {
			return
		}
		column := b.resolution.references[ref].column
		if column == 0 {
			err = sqlerr.Unsupported("a reference to the whole row here").At(ref.Location)
		} else if !slices.Contains(stored.Reads, column) {
			stored.Reads = append(stored.Reads, column)
		}
		node.Node = pg.MakeParamRefNode(int32(slices.Index(stored.Reads, column)+1), parse.Nowhere).Node
	})
	if err != nil {
		return stored, err
	}
	b.pinObjects(tree)
	stored.Uses = slices.Sorted(maps.Keys(b.resolution.objects))
	stored.Text, err = parse.DeparseExpression(tree)
	return stored, err
}

// writeCasts adds to a tree the casts that binding it as e has given a column, and the literals of that column's category.
func (b *Binder) writeCasts(tree *pg.Node, e *expr.Expr, column expr.Column, hasDomain bool) {
	casts := map[int32]types.Type{}
	e.Any(func(e *expr.Expr) bool {
		if e.Op == expr.OpCast && e.Args[0].Column == column.ID {
			casts[b.at[e.Args[0]]] = e.Type
		} else if _, cast := casts[b.at[e]]; e.Column == column.ID && e.Type.Is(types.KindVarchar) && !cast {
			casts[b.at[e]] = types.Text // a varchar has no operators but those of text
		}
		operates := e.Op == expr.OpCall || e.Op == expr.OpCompare || e.Op == expr.OpNotDistinct || e.Op == expr.OpIn
		for _, arg := range e.Args {
			if hasDomain && operates && arg.Column == column.ID && !arg.Type.Is(types.KindVarchar) {
				casts[b.at[arg]] = arg.Type // and a domain none but those of its base
			}
		}
		return false
	})
	for at, literal := range b.resolution.literals {
		if literal.Type.Category() == column.Type.Category() {
			casts[at] = literal.Type
		}
	}
	parse.Walk(tree, func(node, parent *pg.Node) {
		if node.GetColumnRef() == nil && node.GetAConst().GetSval() == nil || parent.GetTypeCast() != nil {
			return
		}
		if t, wanted := casts[parse.Location(node)]; wanted {
			node.Node = &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: &pg.Node{Node: node.Node}, TypeName: storedTypeName(t)}}
		}
	})
}

// storedTypeName names a type, less its modifier.
func storedTypeName(t types.Type) *pg.TypeName {
	name := &pg.TypeName{Typemod: -1, Names: []*pg.Node{pg.MakeStrNode(t.Element().Kind.Info().Name)}}
	if t.UserOID() != 0 {
		name.Names = pinPath(strconv.Itoa(int(t.UserOID())))
	}
	if t.Array {
		name.ArrayBounds = []*pg.Node{pg.MakeIntNode(-1)}
	}
	return name
}
