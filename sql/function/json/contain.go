package json

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	both := func(operator, name string, kernel function.Kernel, right types.Type) {
		function.Declare(operator, types.Bool, kernel, jsonb, right).Fails(function.NeverFails)
		function.Declare(name, types.Bool, kernel, jsonb, right).Fails(function.NeverFails)
	}
	both("@>", "jsonb_contains", function.Pure2(documentContains), jsonb)
	both("<@", "jsonb_contained", function.Pure2(func(part, whole string) bool { return documentContains(whole, part) }), jsonb)
	both("?", "jsonb_exists", function.Pure2(exists), text)
	both("?|", "jsonb_exists_any", function.Pure2(func(json, keys string) bool { return someKey(json, keys, true) }), textArray)
	both("?&", "jsonb_exists_all", function.Pure2(func(json, keys string) bool { return !someKey(json, keys, false) }), textArray)
}

// documentContains lets an array at the top contain a scalar.
func documentContains(whole, part string) bool {
	if jsontext.KindOf(whole) == jsontext.Array && jsontext.KindOf(part) < jsontext.Array {
		part = "[" + part + "]"
	}
	return contains(whole, part)
}

func contains(whole, part string) bool {
	switch kind := jsontext.KindOf(part); {
	case whole == absent || kind != jsontext.KindOf(whole):
		return false
	case kind == jsontext.Object:
		for quoted, value := range jsontext.Members(part) {
			if key, _ := jsontext.Unquote(quoted); !contains(member(whole, key), value) {
				return false
			}
		}
		return true
	case kind == jsontext.Array:
		candidates := elements(whole)
		for wanted := range jsontext.Elements(part) {
			if !slices.ContainsFunc(candidates, func(candidate string) bool { return contains(candidate, wanted) }) {
				return false
			}
		}
		return true
	case kind == jsontext.Number && whole != part:
		return types.Compare(jsonb, types.Value{Bytes: whole}, types.Value{Bytes: part}) == 0
	}
	return whole == part
}

func exists(json, key string) bool {
	if jsontext.KindOf(json) == jsontext.Object {
		return member(json, key) != absent
	}
	return documentContains(json, quote(key))
}

// someKey reports whether one of an array's keys is, or is not, in json.
func someKey(json, keys string, present bool) bool {
	return slices.ContainsFunc(types.DecodeArray(keys, text).Elements, func(key types.Value) bool {
		return !key.Null && exists(json, key.Bytes) == present
	})
}
