package json

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for prefix, t := range flavors {
		declareReaders(prefix, t, t, "", "")
		declareReaders(prefix, t, text, ">", "_text")
		function.DeclareSet(prefix+"_object_keys", text, function.Listed(listMembers(prefix+"_object_keys", nil)), t)
		function.Declare(prefix+"_typeof", text, function.Pure1(func(json string) string { return jsontext.KindOf(jsontext.Trim(json)).String() }), t).Fails(function.NeverFails).Takes(function.InPlace)
		function.Declare(prefix+"_array_length", types.Int4, function.Try1(arrayLength), t).Takes(function.InPlace)
	}
}

// declareReaders declares what reads parts of t as result, whose operators and names have these suffixes.
func declareReaders(prefix string, t, result types.Type, arrow, suffix string) {
	declareReader("->"+arrow, result, func(s *site) string { return member(s.document(0), s.text(1)) }, t, text).Fails(function.NeverFails)
	declareReader("->"+arrow, result, func(s *site) string {
		value := s.document(0)
		if t == jsonb && jsontext.KindOf(value) < jsontext.Array {
			value = "[" + value + "]" // as PostgreSQL holds a scalar
		}
		return elementAt(value, int(s.Args[1].Peek(s.row).Int))
	}, t, types.Int4).Fails(function.NeverFails)
	declareReader("#>"+arrow, result, func(s *site) string {
		value := s.document(0)
		for _, step := range s.texts(1).Elements {
			value = descend(value, step.Bytes)
			if step.Null || s.canceled() {
				return absent
			}
		}
		return value
	}, t, textArray).Fails(function.NeverFails)
	declareReader(prefix+"_extract_path"+suffix, result, func(s *site) string {
		value := s.document(0)
		for arg := 1; arg < len(s.Args) && !s.canceled(); arg++ {
			value = descend(value, s.text(arg))
		}
		return value
	}, t, text).Variadic = true

	each := prefix + "_each" + suffix
	function.DeclareSet(each, types.Record, function.Listed(listMembers(each, &result)), t).Columns = []function.Column{{Name: "key", Type: text}, {Name: "value", Type: result}}
	function.DeclareSet(prefix+"_array_elements"+suffix, result, function.Listed(listElements(result)), t).Columns = []function.Column{{Name: "value", Type: result}}
}

func descend(value, step string) string {
	if jsontext.KindOf(value) != jsontext.Array {
		return member(value, step)
	}
	if index, ok := indexIn(step); ok {
		return elementAt(value, index)
	}
	return absent
}

func arrayLength(json string) (int32, error) {
	json = jsontext.Trim(json)
	switch jsontext.KindOf(json) {
	case jsontext.Array:
		return int32(jsontext.Count(json)), nil
	case jsontext.Object:
		return 0, invalid("cannot get array length of a non-array")
	}
	return 0, invalid("cannot get array length of a scalar")
}

type lister = func(*function.Env, []*vector.Vector, int) ([]types.Value, error)

func requireElements(value string) error {
	switch jsontext.KindOf(value) {
	case jsontext.Array:
		return nil
	case jsontext.Object:
		return invalid("cannot extract elements from an object")
	}
	return invalid("cannot extract elements from a scalar")
}

func listElements(result types.Type) lister {
	return func(_ *function.Env, args []*vector.Vector, row int) (list []types.Value, _ error) {
		array := jsontext.Trim(args[0].String(row))
		if err := requireElements(array); err != nil {
			return nil, err
		}
		for element := range jsontext.Elements(array) {
			value, err := valueOf(element, result)
			if err != nil {
				return nil, err
			}
			list = append(list, value)
		}
		return list, nil
	}
}

// listMembers lists an object's keys, each followed by its value unless result is nil.
func listMembers(name string, result *types.Type) lister {
	return func(_ *function.Env, args []*vector.Vector, row int) (list []types.Value, _ error) {
		object := jsontext.Trim(args[0].String(row))
		if jsontext.KindOf(object) != jsontext.Object {
			return nil, invalid("cannot call %s on a non-object", name)
		}
		for quoted, item := range jsontext.Members(object) {
			value, err := valueOf(quoted, text)
			list = append(list, value)
			if err == nil && result != nil {
				value, err = valueOf(item, *result)
				list = append(list, value)
			}
			if err != nil {
				return nil, err
			}
		}
		return list, nil
	}
}
