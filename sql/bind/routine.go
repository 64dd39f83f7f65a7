package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// RoutineCall is a routine with the types that it has in one call. Those may be domains.
type RoutineCall struct {
	Routine    *catalog.Routine
	Parameters []types.Type
	// Outputs has the places of the output parameters.
	Outputs []int
	// Result is a composite without an OID if output parameters, or a list of definitions in FROM, give its fields.
	Result types.Type
	// Collation, unless empty, is that of the arguments, which the variables of the body take.
	Collation string
	// Steps is set for an aggregate.
	Steps *AggregateSteps
}

// UnnamedRow returns the type of records that are known to have some fields.
func UnnamedRow(columns []function.Column) types.Type {
	attributes := make([]types.Attribute, len(columns))
	for i, column := range columns {
		attributes[i] = types.Attribute{ID: int32(i + 1), Name: column.Name, Type: column.Type}
	}
	return types.CompositeOf(0, "record", attributes)
}

// Key tells the call from those of the same routine with other types.
func (c *RoutineCall) Key() string {
	key := fmt.Sprint(c.Routine.ID, " ", c.Collation)
	for _, t := range append(slices.Clip(c.Parameters), c.Result) {
		key += fmt.Sprintf(" %d %v %p", t.OID(), t.Mod, t.Defined)
	}
	return key
}

// RoutineType returns the type that an OID in a routine's signature stands for.
func RoutineType(in catalog.Catalog, oid uint32) (types.Type, error) {
	switch oid {
	case catalog.AnyNonArrayOID, catalog.AnyEnumOID:
		return types.AnyElement, nil
	case catalog.AnyCompatibleNonArrayOID:
		return types.AnyCompatible, nil
	case catalog.TriggerOID, catalog.EventTriggerOID:
		return types.Record, nil
	}
	return CurrentType(in, oid)
}

// IsPolymorphic reports whether such an OID stands for a type that depends on the call.
func IsPolymorphic(oid uint32) bool {
	t, err := RoutineType(nil, oid)
	return err == nil && t.Kind > types.KindAny
}

// Declared returns the call of a routine in which its types are as they were declared.
func (b *Binder) Declared(r *catalog.Routine) (*RoutineCall, error) {
	return b.instantiate(r, func(t types.Type) (types.Type, error) { return t, nil })
}

// instantiate returns the call of a routine in which resolve gives the polymorphic types.
func (b *Binder) instantiate(r *catalog.Routine, resolve func(types.Type) (types.Type, error)) (_ *RoutineCall, err error) {
	typeOf := func(oid uint32) (types.Type, error) {
		t, err := RoutineType(b.Catalog, oid)
		if err == nil {
			t, err = resolve(t)
		}
		if err == nil && (t.Array && (oid == catalog.AnyNonArrayOID || oid == catalog.AnyCompatibleNonArrayOID)) {
			err = sqlerr.New(sqlerr.DatatypeMismatch, "type matched to anynonarray is an array type: %s", t)
		}
		return t, err
	}
	call := &RoutineCall{Routine: r, Outputs: r.Places(catalog.Parameter.IsOutput)}
	if call.Parameters, err = parse.Map(r.Parameters, func(p catalog.Parameter) (types.Type, error) { return typeOf(p.Type) }); err != nil {
		return nil, err
	}
	if len(call.Outputs) == 0 || len(call.Outputs) == 1 && r.Kind != catalog.Procedure {
		call.Result, err = typeOf(r.Result)
		return call, err
	}
	var columns []function.Column
	for i, output := range r.Outputs() {
		columns = append(columns, function.Column{Name: output.Name, Type: call.Parameters[call.Outputs[i]]})
	}
	call.Result = UnnamedRow(columns)
	return call, nil
}

// FindRoutines returns those that a name may mean, in the order of the search path.
func (b *Binder) FindRoutines(path []*pg.Node, at int32) (found []*catalog.Routine, _ error) {
	if id := pinnedRoutine(path); id != 0 && b.stored != nil {
		if r, exists := b.Catalog.ByID(id).(*catalog.Routine); exists {
			return []*catalog.Routine{r}, nil
		}
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "function with OID %d does not exist", id)
	}
	name, err := b.SplitName(parse.Words(path), at)
	switch {
	case err != nil || b.Catalog == nil || name.Schema == builtinSchema:
		return nil, err
	case name.Schema != "":
		return b.Catalog.Routines(name), sqlerr.Located(b.CheckUsage(name, nil), at)
	case b.stored != nil || b.Embedding != nil && b.Embedding.Resolved: // it was a built-in one when the text was resolved
		return nil, nil
	}
	for _, name.Schema = range b.Schemas() {
		if name.Schema != catalog.TempSchema {
			found = append(found, b.Catalog.Routines(name)...)
		}
	}
	return found, nil
}

// routineCall binds a call of a name that some routine has. It returns nil for any other.
func (s *scope) routineCall(n *pg.FuncCall) (*expr.Expr, error) {
	routines, err := s.FindRoutines(n.Funcname, n.Location)
	if err != nil || len(routines) == 0 {
		return nil, err
	} else if len(n.Args) > maxArguments {
		return nil, sqlerr.At(n.Location, sqlerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	}
	labels, args, err := s.labelledArguments(n.Args)
	if err != nil {
		return nil, err
	}
	return s.routineCallWith(n, routines, labels, args)
}

func (s *scope) routineCallWith(n *pg.FuncCall, routines []*catalog.Routine, labels []string, args []*expr.Expr) (*expr.Expr, error) {
	o, err := s.chooseRoutine(n, routines, labels, args)
	switch name := strings.Join(parse.Words(n.Funcname), "."); {
	case err != nil:
		return nil, err
	case o == nil && isNamed(labels):
		return nil, nil
	case o == nil:
		return s.callWith(name, n, args)
	case o.routine.Kind == catalog.Procedure:
		return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "%s is a procedure", callSyntax(name, args)).WithHint("To call a procedure, use CALL.")
	}
	s.resolution.noteRoutine(n, o.routine)
	call, inputs, err := s.complete(o, args, n.Location)
	if err == nil && s.defined.call == n {
		s.defined.column = call.columnName()
		if call.Result == types.Record {
			call.Result, err = s.definedRow(s.defined.definitions)
		}
	}
	if err != nil {
		return nil, err
	}
	if o.routine.Kind != catalog.Aggregate {
		if err := refuseAggregateSyntax(o.routine.Name.Name, n); err != nil {
			return nil, err
		}
	}
	return s.invoke(n, call, inputs)
}

// postfixRoutine binds name(arg) where it was written as a field. It returns nil if no routine suits.
func (s *scope) postfixRoutine(name string, args []*expr.Expr, at int32) (*expr.Expr, error) {
	n, labels := &pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode(name)}, Location: at}, []string{""}
	routines, _ := s.FindRoutines(n.Funcname, at) // only a schema can be wrong
	if o, _ := s.chooseRoutine(n, routines, labels, args); o == nil {
		return nil, nil
	} else if s.resolution != nil {
		return nil, sqlerr.Unsupported("storing a call that is written as a field").WithHint("Write %s(...).", name).At(at)
	}
	return s.routineCallWith(n, routines, labels, args)
}

// invoke returns the value of a call whose inputs have their types.
func (s *scope) invoke(n *pg.FuncCall, call *RoutineCall, inputs []*expr.Expr) (*expr.Expr, error) {
	s.needExecute(call.Routine)
	if inlined := s.inline(call, inputs); inlined != nil {
		return inlined, nil
	} else if s.amidPast && call.Routine.Volatility != catalog.Immutable { // it would run on the old snapshot
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to read the past under a policy that calls %s", call.Routine.Name.Name)
	}
	declared, err := s.link(call)
	if err != nil {
		return nil, err
	}
	resolved := resolvedCall{Declared: declared, args: inputs, result: call.Result}
	switch f := declared.(type) {
	case *function.Aggregate:
		if n.AggWithinGroup {
			return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", f.Name)
		}
		return s.aggregateCall(n, f, resolved)
	case *function.Set:
		return s.setCall(f, resolved, n.Location)
	}
	return expr.Call(declared.(*function.Scalar), resolved.result, inputs...), nil
}

// needExecute is the user's own need even within a view, since the routine runs with their rights.
func (b *Binder) needExecute(r *catalog.Routine) {
	b.needs = append(b.needs, access.Need{Kind: access.NeedPrivilege, Role: b.user.ID, AnyOf: access.Execute, Object: access.OfRoutine(b.Actor.Catalog, r)})
}

// linkedRoutine is the one function that a statement has for all its calls of a routine with some types.
type linkedRoutine struct {
	function.Declared
	call *RoutineCall
}

func (b *Binder) link(call *RoutineCall) (_ function.Declared, err error) {
	key := call.Key()
	if known, found := b.linked[key]; found {
		return known.Declared, nil
	}
	if call.Routine.Kind == catalog.Aggregate {
		if call.Steps, err = b.aggregateSteps(call); err != nil {
			return nil, err
		}
	}
	declared := call.Function()
	if b.Link != nil && b.resolution == nil {
		ctx := b.Context
		ctx.Actor = b.user
		b.Link(ctx, call, declared)
	}
	if b.linked == nil {
		b.linked = map[string]linkedRoutine{}
	}
	b.linked[key] = linkedRoutine{declared, call}
	return declared, nil
}

var volatilities = map[catalog.Volatility]function.Volatility{
	catalog.Immutable: function.Immutable, catalog.Stable: function.Stable, catalog.Volatile: function.Volatile,
}

// Function returns what plans know of the call. It cannot be run until it has been linked.
// It takes nulls even if it is strict, since a strict function may be tried on whatever a null's slot holds.
func (c *RoutineCall) Function() function.Declared {
	r := c.Routine
	signature := function.Signature{Name: r.Name.String(), Result: c.Result, Routine: &function.Routine{}}
	switch {
	case r.Kind == catalog.Aggregate:
		return &function.Aggregate{Signature: signature, OrderSensitive: true}
	case r.ReturnsSet:
		return &function.Set{Signature: signature, Volatility: volatilities[r.Volatility], CalledOnNull: !r.Strict}
	}
	scalar := &function.Scalar{Signature: signature, Volatility: volatilities[r.Volatility], CalledOnNull: true}
	scalar.New = function.Stateless(func(*function.Call) error { return sqlerr.Unsupported("calling %s here", r.Name.Name) })
	if r.Leakproof {
		scalar.Failure = function.Leakproof
	}
	return scalar
}

// columnName returns the name of the only output parameter, which a call in FROM has for its column's.
func (c *RoutineCall) columnName() string {
	if len(c.Outputs) != 1 {
		return ""
	}
	return c.Routine.Parameters[c.Outputs[0]].Name
}

// definedCall is the call in FROM that is being bound, and the list of definitions that follows it.
type definedCall struct {
	call        *pg.FuncCall
	definitions []*pg.Node
	// taken is set once a routine has made its result's type from them, and column names a routine's only output.
	taken  bool
	column string
}

// onceInFrom is once for a call in FROM, where nothing is gained by leaving a routine to be called for each of its fields.
func (b *Binder) onceInFrom(e *expr.Expr) *expr.Expr {
	if !e.Any(isRoutineCall) {
		return b.once(e)
	}
	return b.postpone(&deferred{kind: deferredValue, operands: []*expr.Expr{e}}, b.derivedColumn("operand", e.Type, e))
}

// definedRow returns a routine's records as a list of definitions has them, if there is one.
func (s *scope) definedRow(definitions []*pg.Node) (types.Type, error) {
	if len(definitions) == 0 {
		return types.Record, nil
	}
	var columns []function.Column
	for _, node := range definitions {
		name := node.GetColumnDef().Colname
		t, err := s.TypeName(node.GetColumnDef().TypeName)
		if err != nil {
			return t, err
		} else if slices.ContainsFunc(columns, func(c function.Column) bool { return c.Name == name }) {
			return t, RepeatedColumn(name)
		}
		columns = append(columns, function.Column{Name: name, Type: t})
	}
	s.defined.taken = true
	return UnnamedRow(columns), nil
}

// A routine's pin is pg_oid."16400".name(...), which keeps the name that labels its column.

// pinnedRoutine returns 0 unless a name is such a pin.
func pinnedRoutine(path []*pg.Node) catalog.ID {
	if len(path) != 3 {
		return 0
	}
	return pinnedID(pinnedName(path[:2]))
}

func (r *resolution) noteRoutine(n *pg.FuncCall, routine *catalog.Routine) {
	if r == nil {
		return
	} else if r.routines == nil {
		r.routines = map[*pg.FuncCall]*catalog.Routine{}
	}
	r.routines[n] = routine
}

// pinRoutines also writes out the name that a call in FROM has from its routine, which a rename would change.
func (r *resolution) pinRoutines(tree *pg.Node) {
	for n, routine := range r.routines {
		n.Funcname = append(pinPath(strconv.Itoa(int(routine.ID))), n.Funcname[len(n.Funcname)-1])
		r.objects[routine.ID] = true
	}
	if r.routines == nil {
		return
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		if item := node.GetRangeFunction(); item != nil && item.Alias == nil {
			if first := item.Functions[0].GetList().Items[0].GetFuncCall(); r.routines[first] != nil {
				item.Alias = &pg.Alias{Aliasname: parse.LastWord(first.Funcname)}
			}
		}
	})
}

// nameRoutine spells a call's pin, if it has one. parent keeps the label that the old name gave it.
func nameRoutine(in catalog.Catalog, n *pg.FuncCall, parent *pg.Node) error {
	id := pinnedRoutine(n.GetFuncname())
	if id == 0 {
		return nil
	}
	routine := in.ByID(id)
	if routine == nil {
		return sqlerr.New(sqlerr.UndefinedFunction, "function with OID %d does not exist", id)
	}
	name, label := routine.Describe().Name, parse.LastWord(n.Funcname)
	if target := parent.GetResTarget(); target != nil && target.Name == "" && name.Name != label {
		target.Name = label
	}
	n.Funcname = []*pg.Node{pg.MakeStrNode(name.Schema), pg.MakeStrNode(name.Name)}
	return nil
}
