package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// overload is a routine as one call would pass its arguments to it.
type overload struct {
	function.Signature
	routine *catalog.Routine
	// declared has the type of every parameter, and places the parameter of each argument.
	declared []types.Type
	places   []int
	// spread is set if the last arguments are the elements of a variadic parameter.
	spread bool
	// ambiguous is set if another of its schema would take the same arguments alike.
	ambiguous bool
}

func isNamed(labels []string) bool { return len(labels) > 0 && labels[len(labels)-1] != "" }

// passedPlaces returns the parameters that a call gives arguments for, which for a procedure is all.
func passedPlaces(r *catalog.Routine) []int {
	return r.Places(func(p catalog.Parameter) bool { return p.IsInput() || r.Kind == catalog.Procedure })
}

// overloadOf returns nil unless a routine can take arguments with such labels. whole says that the call has the word VARIADIC.
func (b *Binder) overloadOf(r *catalog.Routine, labels []string, whole bool) (*overload, error) {
	o, passed := &overload{routine: r}, passedPlaces(r)
	variadic := !whole && len(passed) > 0 && r.Parameters[passed[len(passed)-1]].Mode == catalog.Variadic
	o.spread = variadic && len(labels) >= len(passed)
	if variadic && isNamed(labels) || !o.spread && len(labels) > len(passed) {
		return nil, nil
	}
	for i, label := range labels {
		at := min(i, len(passed)-1)
		if label != "" {
			at = slices.IndexFunc(passed, func(place int) bool { return r.Parameters[place].Name == label })
			if at < 0 || slices.Contains(o.places, passed[at]) {
				return nil, nil
			}
		}
		o.places = append(o.places, passed[at])
	}
	if slices.ContainsFunc(passed, func(place int) bool { return !slices.Contains(o.places, place) && r.Parameters[place].Default == "" }) {
		return nil, nil
	}
	call, err := b.Declared(r)
	if err != nil {
		return nil, err
	}
	o.declared, o.Name, o.Result = call.Parameters, r.Name.Name, types.Void
	o.Admits = func(element types.Type) bool {
		inputs := r.InputTypes()
		return (!element.Array || !slices.Contains(inputs, catalog.AnyNonArrayOID)) && (element.Is(types.KindEnum) || !slices.Contains(inputs, catalog.AnyEnumOID))
	}
	return o, nil
}

// parameter returns the type that an argument is passed as.
func (o *overload) parameter(argument int) types.Type {
	t := o.declared[o.places[argument]]
	if o.spread && o.routine.Parameters[o.places[argument]].Mode == catalog.Variadic {
		t = t.Element()
	}
	return t
}

func (o *overload) candidate() candidate {
	c := candidate{Declared: o, params: make([]types.Type, len(o.places))}
	for i := range o.places {
		c.params[i] = o.parameter(i).Plain().Base()
	}
	return c
}

// chooseRoutine returns nil if no routine suits a call, or a built-in function does better.
func (b *Binder) chooseRoutine(n *pg.FuncCall, routines []*catalog.Routine, labels []string, args []*expr.Expr) (*overload, error) {
	var list []candidate
	name := parse.LastWord(n.Funcname)
	if len(n.Funcname) == 1 && !isNamed(labels) && !n.FuncVariadic {
		list = b.builtinCandidates(name, args)
	}
	for _, r := range routines {
		o, err := b.overloadOf(r, labels, n.FuncVariadic)
		if err != nil {
			return nil, err
		} else if o == nil {
			continue
		}
		c := o.candidate()
		if at := slices.IndexFunc(list, func(other candidate) bool { return slices.Equal(other.params, c.params) }); at < 0 {
			list = append(list, c)
		} else if b.hides(o, list[at].Declared, args) {
			list[at] = c
		}
	}
	best := bestCandidates(list, baseTypes(args))
	if len(best) == 0 {
		return nil, nil
	}
	o, _ := best[0].Declared.(*overload)
	if len(best) > 1 || o != nil && o.ambiguous {
		return nil, sqlerr.At(n.Location, sqlerr.AmbiguousFunction, "function %s is not unique", callSyntax(name, args)).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	return o, nil
}

// hides reports whether o takes the place of a function that was found before it, and has the same parameters but for domains.
func (b *Binder) hides(o *overload, found function.Declared, args []*expr.Expr) bool {
	earlier, isRoutine := found.(*overload)
	if !isRoutine {
		return slices.Index(b.Schemas(), o.routine.Name.Schema) < slices.Index(b.Schemas(), builtinSchema)
	}
	exact := func(o *overload) (count int) {
		for i, arg := range args {
			count += vector.Bit(o.parameter(i).Domain == b.declaredType(arg).Domain)
		}
		return count
	}
	switch {
	case exact(o) != exact(earlier):
		return exact(o) > exact(earlier)
	case o.routine.Name.Schema != earlier.routine.Name.Schema:
		return false
	case o.spread != earlier.spread:
		return earlier.spread
	}
	earlier.ambiguous = true
	return false
}

// complete adds the defaults to a call's arguments, resolves its types, and returns a value for each input parameter.
func (b *Binder) complete(o *overload, args []*expr.Expr, at int32) (*RoutineCall, []*expr.Expr, error) {
	r, full := o.routine, *o
	if r.IsTrigger() {
		return nil, nil, sqlerr.At(at, sqlerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	}
	for _, place := range passedPlaces(r) {
		if !slices.Contains(o.places, place) {
			value, err := b.parameterDefault(r, place)
			if err != nil {
				return nil, nil, err
			}
			full.places, args = append(slices.Clip(full.places), place), append(slices.Clip(args), value)
		}
	}
	polymorphs, alike := matchPolymorphs(full.candidate().params, baseTypes(args))
	if !alike {
		return nil, nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "the polymorphic arguments of %s are not all alike", r.Name.Name)
	}
	call, err := b.instantiate(r, polymorphs.resolve)
	if err != nil {
		return nil, nil, sqlerr.Located(err, at)
	}
	full.declared = call.Parameters
	if d := b.collationOf(args...); d.rival == "" && r.Form == catalog.QuotedBody { // a standard body has its collations already
		call.Collation = b.unlessDefault(d.name)
	}
	inputs, err := parse.Map(r.Places(catalog.Parameter.IsInput), func(place int) (*expr.Expr, error) {
		first := slices.Index(full.places, place)
		if !o.spread || r.Parameters[place].Mode != catalog.Variadic {
			return b.passRoutine(args[first], call.Parameters[place])
		}
		elements, err := parse.Map(args[first:], func(e *expr.Expr) (*expr.Expr, error) { return b.passRoutine(e, full.parameter(first)) })
		return internalCall(arrayConstructor, call.Parameters[place].Plain(), elements...), err
	})
	// A parameter of type record takes that of its argument, so that the body can name its fields.
	for i, place := range r.Places(catalog.Parameter.IsInput) {
		if err == nil && call.Parameters[place] == types.Record && !r.Parameters[place].IsOutput() {
			call.Parameters[place] = inputs[i].Type
		}
	}
	return call, inputs, err
}

func (b *Binder) passRoutine(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if t == types.Record && e.Type.Is(types.KindRecord) {
		return e, nil
	}
	return b.convert(e, t)
}

func (b *Binder) parameterDefault(r *catalog.Routine, place int) (*expr.Expr, error) {
	if slices.Contains(b.expanding, r.ID) {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").WithDetail("A default of %s calls it again.", r.Name.Name)
	}
	defer func(outer []catalog.ID) { b.expanding = outer }(b.expanding)
	b.expanding = append(slices.Clip(b.expanding), r.ID)
	// What the default names is the routine's to depend on, and not that of any SQL that is being stored.
	defer func(outer *resolution) { b.resolution = outer }(b.resolution)
	b.resolution = nil
	return b.storedExpression(&catalog.Header{}, nil, r.Parameters[place].Default, nil)
}

// ResolveParameterDefault binds the default of a new routine's parameter.
func (b *Binder) ResolveParameterDefault(t types.Type, syntax *pg.Node) (Expression, error) {
	return b.resolver().resolveRow(proto.CloneOf(syntax), nil, func(r *Binder, tree *pg.Node) error {
		value, err := r.newScope(nil).exprIn(inDefault, tree)
		if sqlerr.Is(err, sqlerr.UndefinedColumn) {
			return sqlerr.At(parse.Location(tree), sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
		} else if err == nil && t.Kind < types.KindAny {
			_, err = r.require(value, t, "DEFAULT")
		}
		return err
	})
}
