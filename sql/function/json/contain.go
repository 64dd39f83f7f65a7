package json

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	both := func(operator, name string, test func(c containment, json, other string) bool, right types.Type) {
		kernel := function.Binary(func(env *function.Env, json, other string) (bool, error) {
			return test(containment{env.Context}, json, other), nil
		})
		function.Declare(operator, types.Bool, kernel, jsonb, right).Fails(function.NeverFails)
		function.Declare(name, types.Bool, kernel, jsonb, right).Fails(function.NeverFails)
	}
	both("@>", "jsonb_contains", containment.documentContains, jsonb)
	both("<@", "jsonb_contained", func(c containment, part, whole string) bool { return c.documentContains(whole, part) }, jsonb)
	both("?", "jsonb_exists", containment.exists, text)
	both("?|", "jsonb_exists_any", func(c containment, json, keys string) bool { return c.someKey(json, keys, true) }, textArray)
	both("?&", "jsonb_exists_all", func(c containment, json, keys string) bool { return !c.someKey(json, keys, false) }, textArray)
}

// containment tests take time in the product of their operands' sizes, so they give up when the context ends.
type containment struct{ ctx context.Context }

// documentContains lets an array at the top contain a scalar.
func (c containment) documentContains(whole, part string) bool {
	if jsontext.KindOf(whole) == jsontext.Array && jsontext.KindOf(part) < jsontext.Array {
		part = "[" + part + "]"
	}
	return c.contains(whole, part)
}

func (c containment) contains(whole, part string) bool {
	switch kind := jsontext.KindOf(part); {
	case whole == absent || kind != jsontext.KindOf(whole) || c.ctx.Err() != nil:
		return false
	case kind == jsontext.Object:
		for quoted, value := range jsontext.Members(part) {
			if key, _ := jsontext.Unquote(quoted); !c.contains(member(whole, key), value) {
				return false
			}
		}
		return true
	case kind == jsontext.Array:
		candidates := elements(whole)
		for wanted := range jsontext.Elements(part) {
			if !slices.ContainsFunc(candidates, func(candidate string) bool { return c.contains(candidate, wanted) }) {
				return false
			}
		}
		return true
	case kind == jsontext.Number && whole != part:
		return types.Compare(jsonb, types.Value{Bytes: whole}, types.Value{Bytes: part}) == 0
	}
	return whole == part
}

func (c containment) exists(json, key string) bool {
	if jsontext.KindOf(json) == jsontext.Object {
		return member(json, key) != absent
	}
	return c.documentContains(json, quote(key))
}

// someKey reports whether one of an array's keys is, or is not, in json.
func (c containment) someKey(json, keys string, present bool) bool {
	return slices.ContainsFunc(types.DecodeArray(keys, text).Elements, func(key types.Value) bool {
		return c.ctx.Err() != nil || !key.Null && c.exists(json, key.Bytes) == present
	})
}
