package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// TypeName returns the type that a name means.
func (b *Binder) TypeName(n *pg.TypeName) (types.Type, error) {
	if n.Setof || n.PctType {
		return types.Type{}, sqlerr.Unsupported("SETOF or %%TYPE").At(n.Location)
	}
	if t, found, err := b.userType(n); found {
		return t, err
	}
	name, err := b.builtinName(n.Names, n.Location)
	if err != nil {
		return types.Type{}, err
	}
	modifiers, err := parse.Map(n.Typmods, typeModifier)
	if err != nil {
		return types.Type{}, sqlerr.From(err).At(n.Location)
	}
	t, err := b.namedType(name, modifiers)
	if err != nil {
		return t, sqlerr.From(err).At(n.Location)
	}
	if len(n.ArrayBounds) > 0 {
		return arrayOf(t, n.Location)
	}
	return t, nil
}

func arrayOf(element types.Type, at int32) (types.Type, error) {
	if element.Array && element.IsDomain() {
		return element, sqlerr.Unsupported("an array of a domain over an array").At(at)
	} else if element.Kind.Info().ArrayOID == 0 && element.Domain == nil && element.Defined == nil {
		return element, sqlerr.At(at, sqlerr.UndefinedObject, "could not find array type for data type %s", element)
	}
	return types.ArrayOf(element), nil
}

func typeModifier(node *pg.Node) (int32, error) {
	text, ok := parse.ConstantText(node.GetAConst())
	if !ok {
		return 0, sqlerr.New(sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type integer: "%s"`, text)
	}
	return int32(value), nil
}

// namedType returns the type that pg_type calls name.
func (b *Binder) namedType(name string, modifiers []int32) (types.Type, error) {
	element, isArray := strings.CutPrefix(name, "_")
	t, ok := types.ByName(element)
	switch {
	case ok && t.Kind >= types.KindAny:
		return t, sqlerr.Unsupported("type %s", name)
	case !ok:
		return t, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, name)
	}
	var err error
	if len(modifiers) > 0 {
		t.Mod, err = b.modifier(t, modifiers)
	}
	t.Array = t.Array || isArray
	return t, err
}

func (b *Binder) modifier(t types.Type, args []int32) (types.Modifier, error) {
	switch name := t.Kind.Info().Name; name {
	case "numeric":
		return numericModifier(args)
	case "varchar", "bpchar":
		return lengthModifier(strings.TrimPrefix(name, "bp"), args, maxLengthBytes)
	case "bit", "varbit":
		return lengthModifier(name, args, 8*maxLengthBytes)
	case "interval":
		const anyPrecision = 0xffff
		mod := types.Modifier{Set: true, Scale: int16(args[0]), Size: anyPrecision}
		var err error
		if len(args) > 1 {
			mod.Size, err = b.secondsPrecision(name, args[1:])
		}
		return mod, err
	case "time", "timetz", "timestamp", "timestamptz":
		precision, err := b.secondsPrecision(name, args)
		return types.Modifier{Set: true, Size: precision}, err
	default:
		return types.Modifier{}, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name)
	}
}

func numericModifier(args []int32) (types.Modifier, error) {
	const limit = 1000
	precision, scale := args[0], int32(0)
	if len(args) > 1 {
		scale = args[1]
	}
	switch {
	case len(args) > 2:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "invalid NUMERIC type modifier")
	case precision < 1 || precision > limit:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, limit)
	case scale < -limit || scale > limit:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC scale %d must be between %d and %d", scale, -limit, limit)
	}
	return types.Modifier{Set: true, Size: precision, Scale: int16(scale)}, nil
}

const maxLengthBytes = 10 << 20

func lengthModifier(name string, args []int32, limit int32) (types.Modifier, error) {
	switch {
	case len(args) > 1:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
	case args[0] < 1:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be at least 1", name)
	case args[0] > limit:
		return types.Modifier{}, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s cannot exceed %d", name, limit)
	}
	return types.Modifier{Set: true, Size: args[0]}, nil
}

func (b *Binder) secondsPrecision(name string, args []int32) (int32, error) {
	const limit = 6
	name = strings.ToUpper(name)
	switch {
	case len(args) > 1:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
	case args[0] < 0:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "%s(%d) precision must not be negative", name, args[0])
	case args[0] > limit:
		b.Notify(Warning, sqlerr.InvalidParameterValue, "%s(%d) precision reduced to maximum allowed, %d", name, args[0], limit)
	}
	return min(args[0], limit), nil
}
