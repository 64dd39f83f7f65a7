package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// pseudoTypes are those that only a signature may name, by their OIDs.
var pseudoTypes = map[string]uint32{
	"any": types.Any.OID(), "cstring": catalog.CStringOID, "internal": catalog.InternalOID,
	"trigger": catalog.TriggerOID, "event_trigger": catalog.EventTriggerOID,

	"anyelement": types.AnyElement.OID(), "anyarray": types.ArrayOf(types.AnyElement).OID(),
	"anynonarray": catalog.AnyNonArrayOID, "anyenum": catalog.AnyEnumOID,
	"anyrange": types.AnyRange.OID(), "anymultirange": types.AnyMultirange.OID(),

	"anycompatible": types.AnyCompatible.OID(), "anycompatiblearray": types.ArrayOf(types.AnyCompatible).OID(),
	"anycompatiblenonarray": catalog.AnyCompatibleNonArrayOID,
	"anycompatiblerange":    types.AnyCompatibleRange.OID(), "anycompatiblemultirange": types.AnyCompatibleMultirange.OID(),
}

// signatureType returns the OID of a parameter's or a result's type. Any modifier is dropped.
func (b *binder) signatureType(n *pg.TypeName) (uint32, error) {
	name := strings.TrimPrefix(strings.Join(parse.Words(n.Names), "."), "pg_catalog.")
	if oid, isPseudo := pseudoTypes[name]; isPseudo && len(n.ArrayBounds) == 0 && !n.PctType {
		return oid, nil
	}
	read := b.TypeName
	if n.PctType {
		read = b.ColumnType
	}
	n = proto.CloneOf(n)
	n.Setof = false
	t, err := read(n)
	if err == nil && t.Defined != nil && t.UserOID() == 0 {
		err = sqlerr.Unsupported("the row of a system relation in a signature")
	}
	return t.OID(), err
}

// usedType is signatureType for a new routine, which comes to depend on it.
func (b *binder) usedType(r *catalog.Routine, n *pg.TypeName) (uint32, error) {
	oid, err := b.signatureType(n)
	if t, isType := b.Catalog.ByID(catalog.ID(oid &^ types.ArrayBit)).(*catalog.Type); isType && err == nil {
		err = b.requireOn(access.Usage, t)
	}
	b.routineUses(r, catalog.ID(oid&^types.ArrayBit))
	return oid, err
}

var modes = map[pg.FunctionParameterMode]catalog.Mode{
	pg.FunctionParameterMode_FUNC_PARAM_OUT: catalog.Out, pg.FunctionParameterMode_FUNC_PARAM_INOUT: catalog.InOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic, pg.FunctionParameterMode_FUNC_PARAM_TABLE: catalog.TableColumn,
}

func (b *binder) parameters(r *catalog.Routine, list []*pg.Node) (err error) {
	for _, node := range list {
		n := node.GetFunctionParameter()
		p := catalog.Parameter{Name: n.Name, Mode: cmp.Or(modes[n.Mode], catalog.In)}
		if n.ArgType.Setof {
			return invalidRoutine("%ss cannot accept set arguments", r.Kind)
		} else if p.Type, err = b.usedType(r, n.ArgType); err != nil {
			return err
		} else if err := checkPseudoType(r, p.Type, "have arguments of type"); err != nil {
			return err
		} else if err := b.checkParameter(r, p, n.Defexpr != nil); err != nil {
			return err
		}
		if n.Defexpr != nil {
			t, _ := bind.RoutineType(b.Catalog, p.Type) // it has just been found
			stored, err := b.ResolveParameterDefault(t, n.Defexpr)
			if err != nil {
				return err
			}
			p.Default = stored.Text
			b.routineUses(r, stored.Uses...)
		}
		r.Parameters = append(r.Parameters, p)
	}
	const maxInputs = 100
	if len(r.InputTypes()) > maxInputs {
		return sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", maxInputs)
	}
	return nil
}

// checkParameter holds a parameter to those that come before it.
func (b *binder) checkParameter(r *catalog.Routine, p catalog.Parameter, hasDefault bool) error {
	passed := p.IsInput() || r.Kind == catalog.Procedure
	for _, earlier := range r.Parameters {
		switch {
		case passed && earlier.Mode == catalog.Variadic:
			return invalidRoutine("VARIADIC parameter must be the last input parameter")
		case passed && earlier.Default != "" && !hasDefault:
			return invalidRoutine("input parameters after one with a default value must also have defaults")
		case p.Name != "" && p.Name == earlier.Name && (p.IsInput() && earlier.IsInput() || p.IsOutput() && earlier.IsOutput()):
			return invalidRoutine(`parameter name "%s" used more than once`, p.Name)
		}
	}
	if t, _ := bind.RoutineType(b.Catalog, p.Type); p.Mode == catalog.Variadic && !t.Array {
		return invalidRoutine("VARIADIC parameter must be an array")
	} else if hasDefault && !p.IsInput() {
		return invalidRoutine("only input parameters can have default values")
	}
	return nil
}

// checkPseudoType refuses those that no routine here could take or give.
func checkPseudoType(r *catalog.Routine, oid uint32, verb string) error {
	returned := strings.HasPrefix(verb, "return")
	allowed := true
	switch oid {
	case types.Any.OID(), types.Unknown.OID(), catalog.CStringOID, catalog.InternalOID:
		allowed = false
	case catalog.TriggerOID, catalog.EventTriggerOID:
		allowed = returned && r.Language == catalog.PLpgSQL
	case types.Void.OID():
		allowed = returned
	case types.Record.OID():
		allowed = returned || r.Language != catalog.SQL
	}
	if allowed {
		return nil
	} else if r.Language == catalog.SQL {
		return invalidRoutine("SQL functions cannot %s %s", verb, pseudoTypeName(oid))
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "%ss cannot %s %s", r.Kind, verb, pseudoTypeName(oid))
}

func pseudoTypeName(oid uint32) string {
	for name, known := range pseudoTypes {
		if known == oid {
			return name
		}
	}
	t, _ := types.ByOID(oid)
	return t.String()
}

// routineResult takes the type that was written, or else that which the output parameters imply.
func (b *binder) routineResult(r *catalog.Routine, written *pg.TypeName) (err error) {
	var implied uint32
	switch outputs := r.Outputs(); {
	case len(outputs) == 1 && r.Kind != catalog.Procedure:
		implied = outputs[0].Type
	case len(outputs) > 0:
		implied = types.Record.OID()
	case r.Kind == catalog.Procedure:
		implied = types.Void.OID()
	}
	r.Result = implied
	if written != nil {
		if r.Result, err = b.usedType(r, written); err != nil {
			return err
		}
	}
	switch {
	case r.Result == 0:
		return invalidRoutine("function result type must be specified")
	case implied != 0 && r.Result != implied:
		return invalidRoutine("function result type must be that of its OUT parameters")
	case r.IsTrigger() && len(r.Parameters) > 0:
		return invalidRoutine("trigger functions cannot have declared arguments")
	}
	return checkPseudoType(r, r.Result, "return type")
}

// checkSignature refuses a polymorphic output that no input would give a type.
func checkSignature(r *catalog.Routine) error {
	wanted := []uint32{r.Result}
	for _, output := range r.Outputs() {
		wanted = append(wanted, output.Type)
	}
	return checkDeducible(r, "result", wanted...)
}

func checkDeducible(r *catalog.Routine, what string, oids ...uint32) error {
	for _, oid := range oids {
		name := pseudoTypeName(oid)
		gives := func(input uint32) bool {
			given := pseudoTypeName(input)
			return bind.IsPolymorphic(input) && strings.Contains(given, "compatible") == strings.Contains(name, "compatible") &&
				(strings.HasSuffix(given, "range") || !strings.HasSuffix(name, "range"))
		}
		if bind.IsPolymorphic(oid) && !slices.ContainsFunc(r.InputTypes(), gives) {
			return invalidRoutine("cannot determine %s data type", what).WithDetail("One of type %s requires an input from which that follows.", name)
		}
	}
	return nil
}
