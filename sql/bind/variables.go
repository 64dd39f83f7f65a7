package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Embedding is what SQL within a routine can name beside the catalog.
type Embedding struct {
	Names Names
	// Value returns a variable's, as a constant or as a Slot.
	Value      func(slot int) *expr.Expr
	Precedence Precedence
	// Collation is the variables', or empty for the database's.
	Collation string
	// Returns is set for the last statement of a function in SQL, whose rows then become single values of the call's result.
	Returns *RoutineCall
	// Resolved marks a standard body, in which a function without a schema is a built-in one.
	Resolved bool
}

// Names finds variables.
type Names interface {
	// Named returns the variable that a dotted name begins with, and how many parts name it. That is 0 if there is none.
	Named(path []string) (slot, used int)
	// Numbered finds $number.
	Numbered(number int) (slot int, found bool)
}

// Precedence says what a name means that both a column and a variable have.
type Precedence uint8

// The precedences.
const (
	Ambiguous Precedence = iota
	VariableFirst
	ColumnFirst
)

const slotFunction = "routine_variable"

// Slot stands for the value of a variable, in an expression that is bound once and evaluated often.
func Slot(slot int, t types.Type) *expr.Expr {
	return internalCall(slotFunction, t, expr.Int(types.Int4, int64(slot)))
}

// SlotOf reverses Slot.
func SlotOf(e *expr.Expr) (slot int, is bool) {
	if e.Op != expr.OpCall || e.Func.Name != slotFunction {
		return 0, false
	}
	return int(e.Args[0].Value.Int), true
}

// ParameterNames are those of a routine in SQL, whose slots are the places of its parameters.
type ParameterNames struct{ *catalog.Routine }

// Named finds parameter or routine.parameter.
func (p ParameterNames) Named(path []string) (slot, used int) {
	find := func(name string) int {
		return slices.IndexFunc(p.Parameters, func(p catalog.Parameter) bool { return p.IsInput() && p.Name == name })
	}
	if len(path) > 1 && path[0] == p.Name.Name && find(path[1]) >= 0 {
		return find(path[1]), 2
	}
	return find(path[0]), vector.Bit(find(path[0]) >= 0)
}

// Numbered counts only the inputs.
func (p ParameterNames) Numbered(number int) (slot int, found bool) {
	inputs := p.Places(catalog.Parameter.IsInput)
	if number < 1 || number > len(inputs) {
		return 0, false
	}
	return inputs[number-1], true
}

// SeesVariables reports whether a statement within a routine does. One that defines something does not.
func SeesVariables(tree *pg.Node) bool {
	switch tree.GetNode().(type) {
	case *pg.Node_SelectStmt, *pg.Node_CallStmt, *pg.Node_ExplainStmt, *pg.Node_DeclareCursorStmt, *pg.Node_CreateTableAsStmt:
		return tree.GetCreateTableAsStmt().GetObjtype() != pg.ObjectType_OBJECT_MATVIEW
	}
	return isWrite(tree)
}

func (b *Binder) hasVariables() bool { return b.Embedding != nil && b.stored == nil }

func (b *Binder) variable(slot int) *expr.Expr {
	value := b.Embedding.Value(slot)
	if name := b.Embedding.Collation; name != "" && isCollatable(value.Type) {
		b.collations[value] = derivation{name: name}
	}
	return value
}

// columnOrVariable is columnRef where there may be variables.
func (s *scope) columnOrVariable(ref *pg.ColumnRef) (*expr.Expr, error) {
	value, fields := s.findVariable(ref)
	if value == nil {
		return s.columnRef(ref)
	}
	if precedence := s.Embedding.Precedence; precedence != VariableFirst {
		column, err := s.columnRef(ref)
		if !sqlerr.Is(err, sqlerr.UndefinedColumn) && !sqlerr.Is(err, sqlerr.UndefinedTable) && len(ref.Fields) < 3 || err == nil {
			if err == nil && precedence == Ambiguous {
				err = sqlerr.At(ref.Location, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, strings.Join(parse.Words(ref.Fields), ".")).
					WithDetail("It could refer to either a PL/pgSQL variable or a table column.")
			}
			return column, err
		}
	}
	return s.variableField(value, fields, ref)
}

// findVariable returns the value of the variable that a name begins with, or nil, and the names of any fields after it.
func (b *Binder) findVariable(ref *pg.ColumnRef) (*expr.Expr, []string) {
	if !b.hasVariables() {
		return nil, nil
	}
	path := parse.Words(ref.Fields)
	slot, used := b.Embedding.Names.Named(path)
	if used == 0 {
		return nil, nil
	}
	value := b.variable(slot)
	if used < len(path) && !value.Type.Is(types.KindRecord) {
		return nil, nil
	}
	return value, path[used:]
}

func (s *scope) variableField(value *expr.Expr, fields []string, ref *pg.ColumnRef) (_ *expr.Expr, err error) {
	for _, field := range fields {
		if value.Type == types.Record && s.Embedding.Precedence != ColumnFirst {
			return nil, sqlerr.At(ref.Location, sqlerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, parse.LastWord(ref.Fields[:1]))
		} else if field == "*" {
			break
		} else if value, err = s.selectField(value, &pg.String{Sval: field}, ref.Location); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// starVariable returns the variable whose fields name.* stands for, or nil.
func (s *scope) starVariable(ref *pg.ColumnRef) (*expr.Expr, error) {
	value, fields := s.findVariable(ref)
	if value == nil {
		return nil, nil
	} else if _, err := s.starFields(ref); err == nil {
		return nil, nil
	}
	return s.variableField(value, fields, ref)
}

// numberedVariable returns nil unless $n is a variable.
func (b *Binder) numberedVariable(n *pg.ParamRef) *expr.Expr {
	if !b.hasVariables() {
		return nil
	} else if slot, found := b.Embedding.Names.Numbered(int(n.Number)); found {
		return b.variable(slot)
	}
	return nil
}

// VariableType returns the type of a variable that is declared so. That may be table.column%TYPE.
func VariableType(ctx Context, n *pg.TypeName) (types.Type, error) {
	b := newBinder(parse.Statement{}, ctx)
	if n.PctType {
		return b.ColumnType(n)
	}
	t, err := b.TypeName(n)
	return t, sqlerr.Unlocated(err)
}

// ColumnType reads table.column%TYPE.
func (b *Binder) ColumnType(n *pg.TypeName) (types.Type, error) {
	path := parse.Words(n.Names)
	if len(path) < 2 {
		return types.Unknown, sqlerr.New(sqlerr.SyntaxError, "improper %%TYPE reference (too few dotted names): %s", path[0])
	}
	name, err := b.SplitName(path[:len(path)-1], parse.Nowhere)
	if err != nil {
		return types.Unknown, err
	}
	relation := b.Search(name, func(r catalog.Relation) bool { return len(r.Describe().Columns) > 0 })
	if relation == nil {
		return types.Unknown, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written(name))
	}
	header, column := relation.Describe(), path[len(path)-1]
	if header.Find(column) < 0 {
		return types.Unknown, UndefinedColumn(header, column)
	}
	return header.Columns[header.Find(column)].Declared(), b.CheckUsage(name, relation)
}

// Conversion returns a value as a variable of another type takes it: by an assignment's cast, or else through text.
func Conversion(ctx Context, e *expr.Expr, to types.Type) (*expr.Expr, error) {
	b := newBinder(parse.Statement{}, ctx)
	e, err := b.conversion(e, to)
	return e, cmp.Or(err, b.authorized())
}

func (b *Binder) conversion(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	if !coercible(e.Type, to, cast.Assignment) {
		e = expr.Cast(e, types.Text)
	}
	return b.convert(e, to)
}

func (b *Binder) authorized() error { return authorize.Needs(b.user, b.needs...) }

// AssignPart returns a value of a type with another stored within it. The subscripts in path are the context's parameters.
func AssignPart(ctx Context, t types.Type, whole *expr.Expr, path []*pg.Node, part *expr.Expr) (*expr.Expr, error) {
	b := newBinder(parse.Statement{}, ctx)
	column := catalog.Column{Name: "variable"}
	column.Declare(t)
	e, err := b.newScope(nil).assignPart(whole, column, &pg.ResTarget{Indirection: path, Location: parse.Nowhere}, part)
	return e, cmp.Or(sqlerr.Unlocated(err), b.authorized())
}
