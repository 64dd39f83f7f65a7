package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// createAggregate binds CREATE AGGREGATE.
func (b *binder) createAggregate(n *pg.DefineStmt) (*statement.Statement, error) {
	r := &catalog.Routine{RoutineShape: catalog.RoutineShape{
		Kind: catalog.Aggregate, Volatility: catalog.Immutable, Parallel: "unsafe", Cost: 1, Steps: &catalog.AggregateSteps{},
	}}
	var err error
	if r.Name, err = b.routineName(n.Defnames); err != nil {
		return nil, err
	}
	options := map[string]*pg.Node{}
	for _, node := range n.Definition {
		option := node.GetDefElem()
		options[strings.TrimSuffix(option.Defname, "1")] = cmp.Or(option.Arg, pg.MakeStrNode("true"))
	}
	switch {
	case !n.Oldstyle && n.Args[1].GetInteger().GetIval() >= 0 || options["hypothetical"] != nil:
		return nil, sqlerr.Unsupported("creating an ordered-set aggregate")
	case options["stype"] == nil:
		return nil, invalidRoutine("aggregate stype must be specified")
	case options["sfunc"] == nil:
		return nil, invalidRoutine("aggregate sfunc must be specified")
	}
	if err := b.aggregateParameters(r, n, options["basetype"]); err != nil {
		return nil, err
	} else if err := b.aggregateState(r, options); err != nil {
		return nil, err
	} else if err := b.aggregateFunctions(r, options); err != nil {
		return nil, err
	}
	if parallel := options["parallel"]; parallel != nil {
		if err := b.routineOption(r, &pg.DefElem{Defname: "parallel", Arg: pg.MakeStrNode(optionText(parallel))}); err != nil {
			return nil, err
		}
	}
	return b.putRoutine(r, n.Replace)
}

// optionName returns the name that an option's value is, which the grammar takes for a type's unless it is quoted.
func optionName(value *pg.Node) *pg.TypeName {
	return cmp.Or(value.GetTypeName(), &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(optionText(value))}, Typemod: -1, Location: parse.Nowhere})
}

func optionText(value *pg.Node) string {
	switch n := value.Node.(type) {
	case *pg.Node_TypeName:
		return parse.LastWord(n.TypeName.Names)
	case *pg.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *pg.Node_Float:
		return n.Float.Fval
	}
	return value.GetString_().GetSval()
}

func (b *binder) aggregateParameters(r *catalog.Routine, n *pg.DefineStmt, base *pg.Node) error {
	switch {
	case !n.Oldstyle && base != nil:
		return invalidRoutine("basetype is redundant with aggregate input type specification")
	case !n.Oldstyle:
		return b.parameters(r, n.Args[0].GetList().GetItems())
	case base == nil:
		return invalidRoutine("aggregate input type must be specified")
	case strings.EqualFold(optionText(base), "any"):
		return nil
	}
	return b.parameters(r, []*pg.Node{{Node: &pg.Node_FunctionParameter{FunctionParameter: &pg.FunctionParameter{ArgType: optionName(base)}}}})
}

func (b *binder) aggregateState(r *catalog.Routine, options map[string]*pg.Node) (err error) {
	steps := r.Steps
	if steps.State, err = b.usedType(r, optionName(options["stype"])); err != nil {
		return err
	} else if err := cmp.Or(checkPseudoType(r, steps.State, "have a state of type"), checkDeducible(r, "transition", steps.State)); err != nil {
		return err
	}
	if extra := options["finalfunc_extra"]; extra != nil {
		steps.FinalExtra = !slices.Contains([]string{"false", "off", "0"}, optionText(extra))
	}
	if initial := options["initcond"]; initial != nil {
		steps.Initial = new(optionText(initial))
		if t, _ := bind.RoutineType(b.Catalog, steps.State); !bind.IsPolymorphic(steps.State) {
			_, err = codec.ParseValue(b.Env, t.Plain(), *steps.Initial)
		}
	}
	return err
}

// standIns take the place of polymorphic types while an aggregate's functions are looked for. They are types that few functions take.
var standIns = map[types.Kind]types.Type{types.KindAnyElement: types.UUID, types.KindAnyCompatible: types.TimeTZ}

// aggregateFunctions finds the functions of the steps, and from them the type of the result.
func (b *binder) aggregateFunctions(r *catalog.Routine, options map[string]*pg.Node) error {
	steps := r.Steps
	args, err := parse.Map(append([]uint32{steps.State}, r.InputTypes()...), func(oid uint32) (types.Type, error) {
		t, err := bind.RoutineType(b.Catalog, oid)
		if standIn, has := standIns[t.Kind]; has {
			t.Kind = standIn.Kind
		} else if bind.IsPolymorphic(oid) {
			err = sqlerr.Unsupported("an aggregate of %s", t)
		}
		return t, err
	})
	if err != nil {
		return err
	}
	state := args[0]
	resolve := func(option string, args ...types.Type) (bind.Step, error) {
		step, err := b.ResolveStep(optionName(options[option]).Names, args)
		if err == nil && option != "finalfunc" && step.Result.OID() != state.OID() {
			err = sqlerr.New(sqlerr.DatatypeMismatch, "return type of %s %s is not the aggregate's stype", option, optionText(options[option]))
		}
		b.routineUses(r, step.Routine)
		return step, err
	}
	transition, err := resolve("sfunc", args...)
	if err != nil {
		return err
	} else if transition.Strict && steps.Initial == nil && (len(args) < 2 || args[1].OID() != state.OID()) {
		return invalidRoutine("must not omit initial value when transition function is strict and transition type is not compatible with input type")
	}
	steps.Transition, r.Result = transition.FunctionRef, steps.State
	if options["combinefunc"] != nil {
		combine, err := resolve("combinefunc", state, state)
		if err != nil {
			return err
		}
		steps.Combine = combine.FunctionRef
	}
	if options["finalfunc"] == nil {
		return nil
	} else if !steps.FinalExtra {
		args = args[:1]
	}
	final, err := resolve("finalfunc", args...)
	if err == nil && final.Strict && steps.FinalExtra {
		err = invalidRoutine("final function with extra arguments must not be declared STRICT")
	}
	for kind, standIn := range standIns {
		if polymorphic := (types.Type{Kind: kind, Array: final.Result.Array}); final.Result.Kind == standIn.Kind && checkDeducible(r, "", polymorphic.OID()) == nil {
			final.Result = polymorphic
		}
	}
	steps.Final, r.Result = final.FunctionRef, final.Result.OID()
	return err
}
