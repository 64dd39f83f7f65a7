package json

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	both := func(operator, name string, write func(*site) (string, error), right types.Type) {
		declareWriter(operator, jsonb, write, jsonb, right)
		declareWriter(name, jsonb, write, jsonb, right)
	}
	for _, name := range []string{"||", "jsonb_concat"} {
		declareWriter(name, jsonb, concatenate, jsonb, jsonb).Fails(function.NeverFails)
	}
	declareWriter("-", jsonb, deleteArguments, jsonb, text)
	named := declareWriter("jsonb_delete", jsonb, deleteArguments, jsonb, text)
	named.Variadic, named.CalledOnNull = true, true
	both("-", "jsonb_delete", deleteListed, textArray)
	both("-", "jsonb_delete", deleteIndex, types.Int4)
	both("#-", "jsonb_delete_path", func(s *site) (string, error) { return s.edit(edit{}) }, textArray)
	args := []types.Type{jsonb, textArray, jsonb, types.Bool, text}
	for count := 3; count <= len(args); count++ {
		declareWriter("jsonb_set_lax", jsonb, setLax, args[:count]...).CalledOnNull = true
	}
	for count := 3; count <= 4; count++ {
		declareWriter("jsonb_set", jsonb, func(s *site) (string, error) { return s.set(s.text(2)) }, args[:count]...)
		declareWriter("jsonb_insert", jsonb, func(s *site) (string, error) {
			return s.edit(edit{value: s.text(2), create: true, insert: true, after: function.Optional(s.Call, 3, s.row, false)})
		}, args[:count]...)
	}
}

func concatenate(s *site) (string, error) {
	a, b := s.text(0), s.text(1)
	if jsontext.KindOf(a) == jsontext.Object && jsontext.KindOf(b) == jsontext.Object {
		return objectOf(slices.DeleteFunc([]string{a[1 : len(a)-1], b[1 : len(b)-1]}, func(members string) bool { return members == "" })), nil
	}
	var items []string
	for _, json := range []string{a, b} {
		if jsontext.KindOf(json) == jsontext.Array {
			items = append(items, elements(json)...)
		} else {
			items = append(items, json)
		}
	}
	return arrayOf(items), nil
}

var errDeleteFromScalar = invalid("cannot delete from scalar")

// deleteKeys removes an object's members, or an array's strings.
// deleteArguments ignores a null among several keys, as deleteListed does.
func deleteArguments(s *site) (string, error) {
	if s.null(0) || len(s.Args) == 2 && s.null(1) {
		return absent, nil
	}
	keys := make([]types.Value, 0, 4)
	for _, arg := range s.Args[1:] {
		keys = append(keys, arg.Peek(s.row))
	}
	return deleteKeys(s.text(0), keys)
}

func deleteListed(s *site) (string, error) {
	keys := s.texts(1)
	if len(keys.Dims) > 1 {
		return absent, sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	}
	return deleteKeys(s.text(0), keys.Elements)
}

func deleteKeys(json string, keys []types.Value) (string, error) {
	if jsontext.KindOf(json) < jsontext.Array {
		return absent, errDeleteFromScalar
	}
	doomed := make(map[string]bool, len(keys))
	for _, key := range keys {
		if !key.Null {
			doomed[key.Bytes] = true
		}
	}
	return rejoin(json, ",", func(key, value string) string {
		named := value
		if key != "" {
			named = key[:len(key)-1]
		}
		if named[0] == '"' {
			if name, err := jsontext.Unquote(named); err == nil && doomed[name] {
				return absent
			}
		}
		return key + value
	}), nil
}

func deleteIndex(s *site) (string, error) {
	switch jsontext.KindOf(s.text(0)) {
	case jsontext.Array:
		return edit{ctx: s.Env.Context}.inArray(s.text(0), int(s.Args[1].Peek(s.row).Int), 0)
	case jsontext.Object:
		return absent, invalid("cannot delete from object using integer index")
	}
	return absent, errDeleteFromScalar
}

// edit is a change at the end of a path.
type edit struct {
	ctx    context.Context
	path   []types.Value
	value  string // absent deletes
	create bool   // add the value if the last step finds nothing
	insert bool   // keep what the last step finds
	after  bool
}

func (s *site) set(value string) (string, error) {
	return s.edit(edit{value: value, create: function.Optional(s.Call, 3, s.row, true)})
}

func (s *site) edit(e edit) (string, error) {
	json, path := s.text(0), s.texts(1)
	e.ctx, e.path = s.Env.Context, path.Elements
	switch {
	case len(path.Dims) > 1:
		return absent, sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	case jsontext.KindOf(json) < jsontext.Array:
		return absent, invalid("cannot set path in scalar")
	case len(e.path) == 0 || len(json) == len("[]") && !e.create:
		return json, nil
	}
	return e.apply(json, 0)
}

// apply edits json, to which depth steps of the path have led.
func (e edit) apply(json string, depth int) (_ string, err error) {
	if depth == len(e.path) {
		return e.value, nil
	} else if err := e.ctx.Err(); err != nil {
		return absent, err
	}
	step, last := e.path[depth], depth == len(e.path)-1
	switch kind := jsontext.KindOf(json); {
	case step.Null:
		return absent, sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", depth+1)
	case kind < jsontext.Array:
		return json, nil
	case kind == jsontext.Array:
		index, ok := indexIn(step.Bytes)
		if !ok {
			return absent, sqlerr.New(sqlerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, depth+1, step.Bytes)
		}
		return e.inArray(json, index, depth)
	}
	value := member(json, step.Bytes)
	switch {
	case value == absent && (!last || !e.create):
		return json, nil
	case value != absent && last && e.insert:
		return absent, invalid("cannot replace existing key")
	}
	value, err = e.apply(value, depth+1)
	if err := cmp.Or(err, e.ctx.Err()); err != nil {
		return absent, err
	}
	json, err = deleteKeys(json, e.path[depth:depth+1])
	if value == absent {
		return json, err
	}
	added := quote(step.Bytes) + ":" + value
	if json == "{}" {
		return "{" + added + "}", err
	}
	return "{" + added + "," + json[1:], err
}

func (e edit) inArray(array string, index, depth int) (_ string, err error) {
	items, last := elements(array), depth >= len(e.path)-1
	if index < 0 {
		index += len(items)
	}
	switch found := index >= 0 && index < len(items); {
	case found && !last:
		items[index], err = e.apply(items[index], depth+1)
	case found && e.value == absent:
		items = slices.Delete(items, index, index+1)
	case found && !e.insert:
		items[index] = e.value
	case found && e.after:
		items = slices.Insert(items, index+1, e.value)
	case last && e.create:
		items = slices.Insert(items, min(max(index, 0), len(items)), e.value)
	}
	if err := cmp.Or(err, e.ctx.Err()); err != nil {
		return absent, err
	}
	return arrayOf(items), nil
}

func setLax(s *site) (string, error) {
	treatment := function.Optional(s.Call, 4, s.row, types.Value{Bytes: "use_json_null"})
	switch {
	case s.null(0) || s.null(1) || len(s.Args) > 3 && s.null(3):
		return absent, nil
	case treatment.Null:
	case !s.null(2):
		return s.set(s.text(2))
	case treatment.Bytes == "use_json_null":
		return s.set("null")
	case treatment.Bytes == "delete_key":
		return s.edit(edit{})
	case treatment.Bytes == "return_target":
		return s.text(0), nil
	case treatment.Bytes == "raise_exception":
		return absent, sqlerr.New(sqlerr.NullValueNotAllowed, "JSON value must not be null")
	}
	return absent, invalid(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}
