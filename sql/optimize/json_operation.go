package optimize

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
)

// operation is a step from a column of a scan to another: a cast, or a call that reads jsonb.
type operation struct {
	// call is the operation on plan.PathSubject. If it is nil, the operation lists the elements of an array.
	call   *expr.Expr
	access shred.Access
}

// operationOf reports whether the top of an expression could be part of a plan.Path.
func operationOf(e *expr.Expr) (op operation, ok bool) {
	if e.Op != expr.OpCall && e.Op != expr.OpCast || len(e.Args) == 0 || e.Args[0].Op != expr.OpColumn {
		return op, false
	}
	operand := e.Args[0].Type
	if e.Op == expr.OpCast {
		return operation{call: applied(e, plan.PathSubject.Ref())}, (operand == types.JSONB || operand == types.Text) && isPathScalar(e.Type)
	}
	if e.Func.Reads == nil || operand != types.JSONB {
		return op, false
	}
	var constants []types.Value
	for _, arg := range e.Args[1:] {
		if !isConstant(arg) || arg.Type.Defined != nil || arg.Type.Layout() == types.LayoutFloat64 { // a -0 would not reach the peers
			return op, false
		}
		constants = append(constants, arg.Value)
	}
	op.call = applied(e, plan.PathSubject.Ref())
	op.access, ok = e.Func.Reads(constants)
	return op, ok && (e.Type == types.JSONB || e.Type == types.Text || isPathScalar(e.Type))
}

// isPathScalar reports whether reading a type from text depends on no more than the time zone, the date style and the clock.
func isPathScalar(t types.Type) bool {
	return t.IsInteger() || slices.ContainsFunc([]types.Kind{
		types.KindBool, types.KindFloat4, types.KindFloat8, types.KindNumeric, types.KindUUID, types.KindDate, types.KindTimestamp, types.KindTimestampTZ,
	}, t.Is)
}

// applied returns e with another first operand.
func applied(e, operand *expr.Expr) *expr.Expr {
	return e.WithArgs(slices.Concat([]*expr.Expr{operand}, e.Args[1:])...)
}

func (op operation) fingerprint() string {
	if op.call == nil {
		return ""
	}
	return plan.Fingerprint(op.call)
}

// after returns the path that does the operation to the values of another, or nil if there is none.
func (op operation) after(path plan.Path) *plan.Path {
	switch casts := op.call != nil && op.call.Op == expr.OpCast; {
	case path.View != plan.JSONView && (!casts || path.View != plan.TextView), op.call == nil && path.Each:
		return nil
	case op.call == nil:
		path.Each, path.Written = true, nil
	case casts:
		path.Value, path.Fallible, path.View = applied(op.call, path.Value), true, plan.CastView
		if op.call.Type.Category() == types.CategoryNumeric {
			path.View = plan.NumberView
		}
	case op.access.Picks:
		op.pick(&path)
	default:
		path.Value, path.Fallible, path.View = op.call, op.call.Func.Failure == function.MayFail, viewOf[op.call.Func.Form]
		if !path.Each {
			path.Only = op.access.Only
		}
	}
	if path.Written != nil {
		path.Written = applied(op.call, path.Written)
	}
	return &path
}

var viewOf = map[function.Form]plan.View{function.JSONString: plan.TextView, function.JSONNumber: plan.NumberView}

func (op operation) pick(path *plan.Path) {
	if op.access.Text {
		path.Value, path.View = callOnJSON("jsonb_text", path.Value), plan.TextView
	}
	if !path.Each {
		path.Steps = slices.Concat(path.Steps, op.access.Steps)
		return
	}
	path.Within = slices.Concat(path.Within, op.access.Steps)
	if len(path.Within) > 0 && !path.Within[0].Indexes {
		path.Only = shred.Selection{Partial: true, Whole: []string{path.Within[0].Key}}
	}
}

// name spells the operation on a column, for EXPLAIN.
func (op operation) name(env *function.Env, column string) string {
	if op.call == nil {
		return column + "[*]"
	} else if op.call.Op == expr.OpCast {
		return "(" + column + ")::" + op.call.Type.String()
	}
	operands := []string{column}
	for _, arg := range op.call.Args[1:] {
		switch {
		case arg.Value.Null:
			operands = append(operands, "NULL")
		case arg.Type.IsInteger():
			operands = append(operands, codec.FormatValue(env, arg.Type, arg.Value))
		default:
			operands = append(operands, "'"+strings.ReplaceAll(codec.FormatValue(env, arg.Type, arg.Value), "'", "''")+"'")
		}
	}
	switch name := op.call.Func.Name; {
	case unicode.IsLetter(rune(name[0])):
		return name + "(" + strings.Join(operands, ", ") + ")"
	case op.access.Picks:
		return strings.Join(operands, name)
	default:
		return strings.Join(operands, " "+name+" ")
	}
}

// firstPathID is where the ids of paths start, and go down from. No table has them, so nothing takes a path for its column.
const firstPathID = -1 << 16

// addPath makes a scan compute an operation on one of its columns.
func (p *pathPusher) addPath(scan *plan.Scan, id expr.ColumnID, op operation) (result pathResult) {
	from := scan.Read[slices.IndexFunc(scan.Read, func(c plan.ScanColumn) bool { return c.ID == id })]
	if scan.Table() == nil || from.Path == nil && from.Type != types.JSONB {
		return nil
	}
	whole := plan.Path{Of: from.Stored, Value: plan.PathSubject.Ref(), View: plan.JSONView, Written: expr.Column{ID: expr.ColumnID(from.Stored.ID), Type: from.Type}.Ref()}
	path := op.after(*cmp.Or(from.Path, &whole))
	if path == nil {
		return nil
	}
	if path.Fallible && p.alwaysConverts(scan, path) {
		path.Fallible = false
	}
	add := func(name string, t types.Type, path *plan.Path) {
		if path.Each {
			t = types.ArrayOf(t)
		}
		column := plan.ScanColumn{Column: p.ids.Column(name, t), Path: path, Place: from.Place}
		column.Stored = catalog.Column{ID: catalog.ColumnID(firstPathID - len(scan.Read)), Name: name, Type: t}
		scan.Read, scan.Output, result = append(slices.Clip(scan.Read), column), append(slices.Clip(scan.Output), column.Column), append(result, column.Column)
		p.describePath(scan, column)
	}
	add(op.name(p.env, from.Name), path.Value.Type, path)
	p.spared[result[0].ID] = p.spared[id] + 1
	if path.Fallible {
		errors := *path
		errors.Errors = true
		add("errors", types.Bytea, &errors)
	}
	return result
}

// alwaysConverts reports whether a path is a cast that holds for all that the table has there. The plan is then that of an ordinary column.
func (p *pathPusher) alwaysConverts(scan *plan.Scan, path *plan.Path) bool {
	if path.View != plan.NumberView || path.Each || path.Of.Fill != nil || scan.Concealed { // or EXPLAIN would tell of hidden rows
		return false
	}
	stored, _ := storedStats(scan, path)
	t := path.Value.Type
	return (stored.OnlyIntegers || stored.OnlyNumbers && !t.IsInteger()) && !p.convertBound(stored.Min, t).Null && !p.convertBound(stored.Max, t).Null
}

func storedStats(scan *plan.Scan, path *plan.Path) (stats catalog.PathStats, known bool) {
	of, _ := scan.Contents().StatsOf(path.Of.ID)
	name, exact := shred.NameOf(path.Steps)
	stats, known = of.Paths[name]
	stats.OnlyNumbers, stats.OnlyIntegers = stats.OnlyNumbers && exact, stats.OnlyIntegers && exact
	return stats, known
}

// describePath gives a new column statistics, in a copy of the scan's contents.
func (p *pathPusher) describePath(scan *plan.Scan, column plan.ScanColumn) {
	path, stats := column.Path, catalog.ColumnStats{Min: types.Null, Max: types.Null}
	stored, described := storedStats(scan, path)
	switch {
	case scan.Contents() == nil:
		return
	case path.Errors:
		stats.Nulls = scan.Contents().Rows
	case !described || path.Each || path.View == plan.OpaqueView:
		return
	default:
		stats.Nulls, stats.Distinct, stats.Width = int64((1-stored.Present)*float64(scan.Contents().Rows)), stored.Distinct, stored.Width
		if path.View == plan.NumberView {
			stats.Min, stats.Max = p.convertBound(stored.Min, column.Type), p.convertBound(stored.Max, column.Type)
		}
	}
	source, contents := *scan.Source.(*plan.Stored), *scan.Contents()
	contents.Stats = map[catalog.ColumnID]catalog.ColumnStats{column.Stored.ID: stats}
	maps.Copy(contents.Stats, source.Contents.Stats)
	source.Contents, scan.Source = &contents, &source
}

func (p *pathPusher) convertBound(bound types.Value, t types.Type) types.Value {
	converted, err := expr.EvalConstant(p.env, expr.Cast(expr.Const(types.Numeric, bound), t))
	if err != nil {
		return types.Null
	}
	return converted
}
