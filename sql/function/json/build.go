package json

import (
	"context"
	"slices"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for prefix, t := range flavors {
		declareWriter("to_"+prefix, t, func(s *site) (string, error) { return s.converted(0), nil }, types.AnyElement).Volatility = function.Stable
		for name, build := range map[string]func(*site) (string, error){"_build_array": buildArray, "_build_object": buildObject} {
			declareWriter(prefix+name, t, build)
			f := declareWriter(prefix+name, t, build, types.Any)
			f.Variadic, f.CalledOnNull, f.Volatility = true, true, function.Stable
		}
		declareWriter(prefix+"_object", t, objectOfTexts, textArray)
		declareWriter(prefix+"_object", t, objectOfTexts, textArray, textArray)
		declareWriter(prefix+"_strip_nulls", t, func(s *site) (string, error) { return s.stripNulls(s.document(0)), nil }, t)
	}
	for name, t := range map[string]types.Type{"array_to_json": types.ArrayOf(types.AnyElement), "row_to_json": types.Record} {
		declareWriter(name, types.JSON, convertInLines, t).Volatility = function.Stable
		declareWriter(name, types.JSON, convertInLines, t, types.Bool).Volatility = function.Stable
	}
	function.Declare("jsonb_pretty", text, function.Unary(pretty), jsonb)
}

func buildArray(s *site) (string, error)  { return s.array(0, false), nil }
func buildObject(s *site) (string, error) { return s.object(0, gathering{result: s.Out.Type()}) }

// array has the arguments from first on. If strict, it leaves out the nulls.
func (s *site) array(first int, strict bool) string {
	items := make([]string, 0, len(s.Args))
	for arg := first; arg < len(s.Args); arg++ {
		if !strict || !s.null(arg) {
			items = append(items, s.converted(arg))
		}
	}
	return arrayOf(items)
}

// object takes the arguments from first on as keys and values in turn.
func (s *site) object(first int, g gathering) (string, error) {
	if (len(s.Args)-first)%2 != 0 {
		return absent, invalid("argument list must have even number of elements")
	}
	var members, keys []string
	for arg := first; arg < len(s.Args); arg += 2 {
		key, err := asKey(s.converted(arg), s.Args[arg].Type, s.null(arg), g.result)
		if err != nil {
			return absent, err
		}
		if g.unique && slices.Contains(keys, key) {
			return absent, errRepeatedKey(key)
		} else if g.unique {
			keys = append(keys, key)
		}
		if !g.strict || !s.null(arg+1) {
			members = append(members, key+" : "+s.converted(arg+1))
		}
	}
	return objectOf(members), nil
}

func objectOf(members []string) string { return enclosed("{", members, ", ", "}") }

// asKey quotes the JSON of a value of t, to be a key in result.
func asKey(json string, t types.Type, null bool, result types.Type) (string, error) {
	switch {
	case null && result == jsonb:
		return absent, invalid("key must not be null")
	case null:
		return absent, errNullKey
	case t.Array || t.Is(types.KindRecord) || t == types.JSON || t == jsonb:
		return absent, invalid("key value must be scalar, not array, composite, or json")
	case json[0] != '"':
		return quote(json), nil
	}
	return json, nil
}

var errNullKey = sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")

// objectOfTexts takes keys and values in turn, in two columns, or in two arrays.
func objectOfTexts(s *site) (string, error) {
	first := s.texts(0)
	items, fault := first.Elements, ""
	switch {
	case len(s.Args) == 2:
		second := s.texts(1)
		items = nil
		if len(first.Dims) > 1 || len(second.Dims) > 1 || len(first.Elements) != len(second.Elements) {
			fault = "mismatched array dimensions"
			break
		}
		for i, key := range first.Elements {
			items = append(items, key, second.Elements[i])
		}
	case len(first.Dims) > 2:
		fault = "wrong number of array subscripts"
	case len(first.Dims) == 2 && first.Dims[1].Length != 2:
		fault = "array must have two columns"
	case len(items)%2 != 0:
		fault = "array must have even number of elements"
	}
	if fault != "" {
		return absent, sqlerr.New(sqlerr.ArraySubscriptError, "%s", fault)
	}
	var members []string
	for ; len(items) > 0; items = items[2:] {
		value := "null"
		if items[0].Null {
			return absent, errNullKey
		} else if !items[1].Null {
			value = quote(items[1].Bytes)
		}
		members = append(members, quote(items[0].Bytes)+" : "+value)
	}
	return objectOf(members), nil
}

// rejoin writes a container again, with each item as rewrite gives it; absent leaves one out.
// An array's items have no key.
func rejoin(container, separator string, rewrite func(key, value string) string) string {
	var items []string
	add := func(key, value string) {
		if item := rewrite(key, value); item != absent {
			items = append(items, item)
		}
	}
	if jsontext.KindOf(container) == jsontext.Array {
		for element := range jsontext.Elements(container) {
			add("", element)
		}
	} else {
		for key, value := range jsontext.Members(container) {
			add(key+":", value)
		}
	}
	return enclosed(container[:1], items, separator, container[len(container)-1:])
}

func convertInLines(s *site) (string, error) {
	if !function.Optional(s.Call, 1, s.row, false) {
		return s.converted(0), nil
	}
	// The text is kept as it is, since a json value within it keeps its own spaces.
	json := s.converted(0)
	lines, depth, inString := make([]byte, 0, len(json)), 0, false
	for i := 0; i < len(json); i++ {
		lines = append(lines, json[i])
		switch c := json[i]; {
		case c == '\\':
			i++
			lines = append(lines, json[i])
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 1:
			lines = append(lines, "\n "...)
		}
	}
	return string(lines), nil
}

// stripNulls also writes each string afresh, as PostgreSQL does.
func (s *site) stripNulls(json string) string {
	switch kind := jsontext.KindOf(json); {
	case s.canceled():
		return absent
	case kind == jsontext.String:
		if text, err := jsontext.Unquote(json); err == nil {
			return quote(text)
		}
	case kind >= jsontext.Array:
		stripped := rejoin(json, ",", func(key, value string) string {
			switch {
			case key == "":
				return s.stripNulls(value)
			case value == "null":
				return absent
			}
			return s.stripNulls(key[:len(key)-1]) + ":" + s.stripNulls(value)
		})
		if s.canceled() { // or each container around it would copy it
			return absent
		}
		return stripped
	}
	return json
}

func pretty(env *function.Env, json string) (string, error) {
	out, err := appendPretty(env.Context, nil, json, 0)
	return unsafe.String(unsafe.SliceData(out), len(out)), err
}

// appendPretty has a limit of its own, since indentation grows with the square of the depth.
func appendPretty(ctx context.Context, dst []byte, json string, depth int) (_ []byte, err error) {
	const maxBytes = 1 << 28
	switch {
	case len(dst) > maxBytes:
		return nil, function.ErrTooLarge
	case jsontext.KindOf(json) < jsontext.Array:
		return append(memory.Grow(dst, len(json)), json...), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	dst = append(dst, json[0])
	for i, item := range elements(json) {
		switch {
		case json[0] == '{' && i%2 == 1:
			dst = append(dst, ": "...)
		case i > 0:
			dst = appendMargin(append(dst, ','), depth+1)
		default:
			dst = appendMargin(dst, depth+1)
		}
		if dst, err = appendPretty(ctx, dst, item, depth+1); err != nil {
			return nil, err
		}
	}
	return append(appendMargin(dst, depth), json[len(json)-1]), nil
}

func appendMargin(dst []byte, depth int) []byte {
	const indent = "    "
	dst = append(memory.Grow(dst, (depth+1)*len(indent)), '\n')
	for range depth {
		dst = append(dst, indent...)
	}
	return dst
}
