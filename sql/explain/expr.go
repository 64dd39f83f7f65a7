package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// longestList is how many items of an IN list are shown.
const longestList = 10

func (d *describer) expr(e *expr.Expr) string {
	if d.abridged.omitsTerm() {
		return ellipsis
	}
	switch e.Op {
	case expr.OpConst:
		return d.constant(e.Type, e.Value)
	case expr.OpColumn:
		return d.column(expr.Column{ID: e.Column, Name: e.Name})
	case expr.OpCall:
		return d.call(e)
	case expr.OpCast:
		return d.operand(e.Args[0]) + "::" + e.Type.String()
	case expr.OpCompare:
		return d.infix(e, e.Relation.String())
	case expr.OpNotDistinct:
		return d.infix(e, "IS NOT DISTINCT FROM")
	case expr.OpIn:
		items := e.Args[1:]
		if len(items) > longestList {
			return fmt.Sprintf("%s IN (%s and %d more)", d.operand(e.Args[0]), list(items[:longestList], d.expr), len(items)-longestList)
		}
		return d.operand(e.Args[0]) + " IN (" + list(items, d.expr) + ")"
	case expr.OpIsNull:
		return d.operand(e.Args[0]) + " IS NULL"
	case expr.OpNot:
		return "NOT " + d.operand(e.Args[0])
	case expr.OpAnd:
		return d.infix(e, "AND")
	case expr.OpOr:
		return d.infix(e, "OR")
	case expr.OpCase:
		text, rest := "CASE", e.Args
		for ; len(rest) > 1; rest = rest[2:] {
			text += " WHEN " + d.expr(rest[0]) + " THEN " + d.expr(rest[1])
		}
		return text + " ELSE " + d.expr(rest[0]) + " END"
	case expr.OpTry:
		return "TRY(" + list(e.Args, d.expr) + ")"
	case expr.OpFailure:
		return "FAILURE(" + list(e.Args, d.expr) + ")"
	case expr.OpChecked:
		return d.operand(e.Args[0]) + "::" + e.Check.Type.String()
	case expr.OpRaise:
		return "CHECKED(" + list(e.Args, d.expr) + ")"
	default:
		return "COALESCE(" + list(e.Args, d.expr) + ")"
	}
}

func isOperator(e *expr.Expr) bool {
	first := rune(e.Func.Name[0])
	return !unicode.IsLetter(first) && first != '_'
}

func (d *describer) call(e *expr.Expr) string {
	switch {
	case !isOperator(e):
		return e.Func.Name + "(" + list(e.Args, d.expr) + ")"
	case len(e.Args) == 1:
		return e.Func.Name + d.operand(e.Args[0])
	}
	return d.infix(e, e.Func.Name)
}

// looseness ranks operators by how weakly they hold their operands. Zero never needs parentheses.
func looseness(e *expr.Expr) int {
	switch e.Op {
	case expr.OpAnd, expr.OpOr:
		return 3
	case expr.OpCompare, expr.OpNotDistinct, expr.OpIn, expr.OpIsNull, expr.OpNot:
		return 2
	case expr.OpCall:
		if isOperator(e) {
			return 1
		}
	}
	return 0
}

func (d *describer) infix(e *expr.Expr, operator string) string {
	operands := make([]string, len(e.Args))
	for i, arg := range e.Args {
		operands[i] = d.expr(arg)
		if looseness(arg) >= looseness(e) {
			operands[i] = "(" + operands[i] + ")"
		}
	}
	return strings.Join(operands, " "+operator+" ")
}

func (d *describer) operand(e *expr.Expr) string {
	if looseness(e) > 0 {
		return "(" + d.expr(e) + ")"
	}
	return d.expr(e)
}

func (d *describer) constant(t types.Type, value types.Value) string {
	standIn := d.abridged.standIn(value)
	switch {
	case standIn != "":
		return standIn
	case value.Null:
		return "NULL"
	case t.Is(types.KindBool):
		return fmt.Sprint(value.Int != 0)
	}
	text := codec.FormatValue(d.env, t, value)
	if t.Category() == types.CategoryNumeric && t != types.Money {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// column names a column. Of those that share a name, all but the first to be defined get a number.
func (d *describer) column(column expr.Column) string {
	if name, known := d.names[column.ID]; known {
		return name
	}
	name := column.Name
	if name == "" || name == "?column?" {
		name = "expr"
	}
	d.namesakes[name]++
	if d.namesakes[name] > 1 {
		name = fmt.Sprintf("%s#%d", name, d.namesakes[name])
	}
	d.names[column.ID] = name
	return name
}

func (d *describer) sortKey(key plan.SortKey) string {
	text := d.column(key.Column)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.NullsFirst && !key.Descending:
		text += " NULLS FIRST"
	case !key.NullsFirst && key.Descending:
		text += " NULLS LAST"
	}
	return text
}

func list[T any](items []T, show func(T) string) string {
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return strings.Join(shown, ", ")
}
