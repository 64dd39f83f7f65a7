package json

import (
	"context"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Array and Object are JSON_ARRAY and JSON_OBJECT. A call is of type json or jsonb. Its
// arguments are whether to leave out nulls, for Object whether keys must be unique, and then the items.
var (
	Array = declareTwice("json_array", writing(func(s *site) (string, error) {
		return s.array(1, s.flag(0)), nil
	}))
	Object = declareTwice("json_object", writing(func(s *site) (string, error) {
		return s.object(2, gathering{result: s.Out.Type(), strict: s.flag(0), unique: s.flag(1)})
	}))
)

func (s *site) flag(arg int) bool { return s.Args[arg].Peek(s.row).Int != 0 }

// KindSet has a bit for each jsontext.Kind.
type KindSet int32

// The kinds that IS JSON can ask for.
const (
	Objects KindSet = 1 << jsontext.Object
	Arrays  KindSet = 1 << jsontext.Array
	Scalars         = Arrays - 1
)

// Is is IS JSON, of a text, a KindSet, and whether keys must be unique.
var Is = internal(function.Declare("is_json", types.Bool, function.Ternary(func(env *function.Env, json string, kinds int32, unique bool) (bool, error) {
	if jsontext.Validate(json) != nil {
		return false, nil
	}
	json = jsontext.Trim(json)
	return kinds&(1<<jsontext.KindOf(json)) != 0 && (!unique || checkAllUnique(env.Context, json) == nil), nil
}), text, types.Int4, types.Bool)).Fails(function.NeverFails).Takes(8)

// ParseUnique is JSON(text WITH UNIQUE KEYS).
var ParseUnique = internal(function.Declare("json_with_unique_keys", types.JSON, function.Unary(func(env *function.Env, json string) (string, error) {
	if err := jsontext.Validate(json); err != nil {
		return "", err
	}
	return json, checkAllUnique(env.Context, jsontext.Trim(json))
}), text)).Takes(8)

func internal(f *function.Scalar) *function.Scalar {
	f.Internal = true
	return f
}

// checkAllUnique is checkUnique for every object within a value.
func checkAllUnique(ctx context.Context, json string) error {
	switch kind := jsontext.KindOf(json); {
	case kind < jsontext.Array:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case kind == jsontext.Object:
		if err := checkUnique(json); err != nil {
			return err
		}
	}
	return eachChild(json, func(child string) error { return checkAllUnique(ctx, child) })
}
