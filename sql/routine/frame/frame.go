package frame

import (
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Frame is a call of a routine.
type Frame struct {
	Registers
	Host       Host
	Call       *bind.RoutineCall
	Precedence bind.Precedence
	// Line and Doing say which statement the call has reached.
	Line  int
	Doing string

	stack *Stack
	// result is the call's, or results has them.
	result  types.Value
	results *Rows
	// holding is set once a variable's memory has been counted.
	holding bool

	// declared and bound are the versions at which the variables got their types, and the expressions their meaning.
	declared, bound Version
	expressions     []*expression
	conversions     map[[2]types.Type]Evaluator
}

// SQL is an expression or a statement in a body.
type SQL struct {
	Statement parse.Statement
	Names     bind.Names
	// Number is another for each in the body, and small.
	Number int
	// Returns marks the last statement of a function in SQL.
	Returns bool
}

// Datum is a value with its type, which is no domain. That of a literal may be Unknown.
type Datum struct {
	Type  types.Type
	Value types.Value
}

// expression is SQL as it was last bound.
type expression struct {
	// evaluate is nil if it needs a plan.
	evaluate Evaluator
	wanted   types.Type
	// assumed has the types that it relies on variables to have, where those can change.
	assumed map[int]types.Type
	// appended is set if it is the array in a slot with one more element, which this evaluates.
	appended  Evaluator
	appendsTo int
	// acts is set if it may change the session.
	acts   bool
	result Datum
}

// Trial returns a frame in which nothing is run, with a body's variables.
func Trial(host Host, call *bind.RoutineCall, body Body) (*Frame, error) {
	f := &Frame{Call: call}
	return f, f.begin(host, body)
}

func (f *Frame) begin(host Host, body Body) error {
	f.Host, f.stack = host, host.Stack()
	f.refresh()
	if f.Variables != nil && f.declared == f.bound {
		return nil
	}
	f.expressions, f.conversions, f.declared = nil, nil, f.bound
	err := body.Declare(f)
	if err != nil {
		f.Variables = nil
	}
	return err
}

// refresh follows what a statement, or another routine, may have done.
func (f *Frame) refresh() {
	f.Env = f.Host.Env()
	if version := f.Host.Version(); version != f.bound {
		f.bound, f.expressions, f.conversions = version, nil, nil
	}
}

// Allocate gives the frame so many variables, of which the first are the parameters.
func (f *Frame) Allocate(variables int) {
	f.Variables = make([]Variable, variables+1) // the last is the operand of a conversion
	for i, t := range f.Call.Parameters {
		f.Variables[i].Declare(f.Call.Routine.Parameters[i].Name, t, false)
	}
}

// Stopped returns why the statement has been stopped, or nil.
func (f *Frame) Stopped() error { return f.Env.Poll() }

// Try undoes what work has done, other than to variables, if it fails.
func (f *Frame) Try(work func() error) error {
	defer f.refresh()
	return f.Host.Try(work)
}

// EndTransaction commits or rolls back, and begins another.
func (f *Frame) EndTransaction(commit, chain bool) error {
	defer f.refresh()
	return f.Host.EndTransaction(commit, chain)
}

func (f *Frame) embedding(sql *SQL, value func(slot int) *expr.Expr) *bind.Embedding {
	e := &bind.Embedding{Names: sql.Names, Value: value, Precedence: f.Precedence, Collation: f.Call.Collation, Resolved: f.Call.Routine.Form != catalog.QuotedBody}
	if sql.Returns {
		e.Returns = f.Call
	}
	return e
}

// Bind returns an expression over the variables' slots, or nil if it needs a plan. Unless to is Unknown it has that type.
func (f *Frame) Bind(sql *SQL, to types.Type) (_ *expr.Expr, assumed map[int]types.Type, _ error) {
	ctx, err := f.Host.Context()
	if err != nil {
		return nil, nil, err
	}
	ctx.Embedding = f.embedding(sql, func(slot int) *expr.Expr {
		v := &f.Variables[slot]
		if v.varies && assumed == nil {
			assumed = map[int]types.Type{}
		}
		if v.varies {
			assumed[slot] = v.Type
		}
		return bind.Slot(slot, v.Type)
	})
	e, err := bind.Simple(sql.Statement, ctx, to)
	return e, assumed, err
}

func (f *Frame) expression(sql *SQL, to types.Type) (*expression, error) {
	if sql.Number < len(f.expressions) {
		if x := f.expressions[sql.Number]; x != nil && x.wanted == to && (x.assumed == nil || f.stillHave(x.assumed)) {
			return x, nil
		}
	}
	e, assumed, err := f.Bind(sql, to)
	if err != nil {
		return nil, err
	}
	x := &expression{wanted: to, assumed: assumed}
	if e != nil {
		x.evaluate, x.result.Type = f.Compile(e), e.Type
		if e.Op == expr.OpCall && (e.Func.Name == "||" || e.Func.Name == "array_append") && e.Type.Array && !e.Args[1].Type.Array {
			if slot, is := bind.SlotOf(e.Args[0]); is {
				x.appended, x.appendsTo = f.Compile(e.Args[1]), slot
			}
		}
		x.acts = e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.OnCoordinator })
	}
	f.expressions = append(f.expressions, make([]*expression, max(sql.Number+1-len(f.expressions), 0))...)
	f.expressions[sql.Number] = x
	return x, nil
}

func (f *Frame) stillHave(assumed map[int]types.Type) bool {
	for slot, t := range assumed {
		if f.Variables[slot].Type != t {
			return false
		}
	}
	return true
}

// evaluate returns a value that lasts until the expression is next evaluated, or a variable is assigned.
func (f *Frame) evaluate(sql *SQL, to types.Type) (*expression, *types.Value, error) {
	x, err := f.expression(sql, to)
	if err != nil {
		return nil, nil, err
	} else if x.evaluate == nil {
		return x, &x.result.Value, f.evaluateByPlan(sql, x)
	}
	value, err := x.evaluate()
	if x.acts {
		f.refresh()
	}
	return x, value, err
}

func (f *Frame) evaluateByPlan(sql *SQL, x *expression) error {
	rows, err := f.Query(f.Request(sql), 2)
	if err != nil {
		return err
	}
	defer rows.Close()
	switch {
	case len(rows.Columns) != 1:
		return sqlerr.New(sqlerr.SyntaxError, "query returned %d columns", len(rows.Columns))
	case rows.Processed > 1:
		return sqlerr.New(sqlerr.CardinalityViolation, "query returned more than one row")
	}
	x.result = Datum{rows.Columns[0].Type, types.Null}
	if rows.Next() {
		x.result.Value = rows.Row()[0]
	}
	err = rows.Err()
	if err == nil && x.wanted != types.Unknown {
		x.result.Value, err = f.convert(&x.result, x.wanted)
		x.result.Type = x.wanted.Plain()
	}
	return err
}

// Eval evaluates an expression, and unless to is Unknown converts it. The result lasts until the expression is next evaluated.
func (f *Frame) Eval(sql *SQL, to types.Type) (*Datum, error) {
	x, value, err := f.evaluate(sql, to)
	if err != nil {
		return nil, err
	}
	x.result.Value = *value
	return &x.result, nil
}

// Holds evaluates a condition.
func (f *Frame) Holds(sql *SQL) (bool, error) {
	_, value, err := f.evaluate(sql, types.Bool)
	return err == nil && !value.Null && value.Int != 0, err
}

// Print evaluates an expression as a client would be sent it.
func (f *Frame) Print(sql *SQL) (text string, null bool, _ error) {
	d, err := f.Eval(sql, types.Unknown)
	if err != nil {
		return "", false, err
	} else if d.Value.Null || d.Type == types.Unknown {
		return d.Value.Bytes, d.Value.Null, nil
	}
	return codec.FormatValue(f.Env, d.Type, d.Value), false, nil
}

// Perform runs a query for its effects, and counts its rows.
func (f *Frame) Perform(sql *SQL) (int64, error) {
	x, err := f.expression(sql, types.Unknown)
	if err != nil {
		return 0, err
	} else if x.evaluate != nil {
		_, _, err := f.evaluate(sql, types.Unknown)
		return 1, err
	}
	rows, err := f.Query(f.Request(sql), NoRows)
	if err != nil {
		return 0, err
	}
	return rows.Processed, nil
}

// IsSimple reports whether SQL is an expression that needs no plan.
func (f *Frame) IsSimple(sql *SQL) (bool, error) {
	x, err := f.expression(sql, types.Unknown)
	return err == nil && x.evaluate != nil, err
}

// convert returns a value as a variable of some type would have it.
func (f *Frame) convert(d *Datum, to types.Type) (types.Value, error) {
	switch {
	case d.Type == to:
		return d.Value, nil
	case IsRow(d.Type) && to.IsComposite() && d.Type != to.Plain() && !d.Value.Null:
		columns, row := d.Fields()
		value, err := f.compose(to, columns, row)
		if err != nil {
			return value, err
		}
		return f.convert(&Datum{to.Plain(), value}, to)
	case d.Value.Null && to.Domain == nil:
		return types.Null, nil
	}
	from, operand := d.Type, len(f.Variables)-1
	if from == types.Unknown || d.Value.Null {
		from = types.Text
	}
	evaluate := f.conversions[[2]types.Type{from, to}]
	if evaluate == nil {
		ctx, err := f.Host.Context()
		if err != nil {
			return types.Null, err
		}
		e, err := bind.Conversion(ctx, bind.Slot(operand, from), to)
		if err != nil {
			return types.Null, err
		} else if f.conversions == nil {
			f.conversions = map[[2]types.Type]Evaluator{}
		}
		evaluate = f.Compile(e)
		f.conversions[[2]types.Type{from, to}] = evaluate
	}
	f.Variables[operand].Declare("", from, false)
	f.Variables[operand].SetScalar(d.Value)
	value, err := evaluate()
	if err != nil {
		return types.Null, err
	}
	return *value, nil
}
