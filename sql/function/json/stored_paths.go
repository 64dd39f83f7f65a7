package json

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// This file tells the planner which parts of a document each function reads, so that a scan
// can leave the rest alone. Files initialize in order of name, and it comes after those that declare them.
func init() {
	reads := func(name string, access func([]types.Value) (shred.Access, bool), args ...types.Type) {
		function.Scalars.Must(name, append([]types.Type{jsonb}, args...)...).Reads = access
	}
	for _, asText := range []bool{false, true} {
		arrow, suffix := strings.Repeat(">", vector.Bit(asText)), strings.Repeat("_text", vector.Bit(asText))
		reads("->"+arrow, picking(asText, slices.Clone, keyStep), text)
		reads("->"+arrow, picking(asText, slices.Clone, indexStep), types.Int4)
		reads("#>"+arrow, picking(asText, listed, keyOrIndexStep), textArray)
		reads("jsonb_extract_path"+suffix, picking(asText, slices.Clone, keyOrIndexStep), text)
		function.Sets.Must("jsonb_array_elements"+suffix, jsonb).ListsElements = true
	}
	for _, name := range []string{"@>", "jsonb_contains"} {
		reads(name, func(args []types.Value) (shred.Access, bool) {
			keys := keysWithin(args[0].Bytes)
			return lookingAt(keys), len(keys) <= maxKeys
		}, jsonb)
		function.Scalars.Must(name, jsonb, jsonb).Form = function.Contains
	}
	for _, name := range []string{"?", "jsonb_exists"} {
		reads(name, lookingAtKeys, text)
	}
	for _, name := range []string{"?|", "?&", "jsonb_exists_any", "jsonb_exists_all"} {
		reads(name, func(args []types.Value) (shred.Access, bool) { return lookingAtKeys(listed(args)) }, textArray)
	}
	for _, name := range []string{"@?", "@@", "jsonb_path_exists", "jsonb_path_match"} {
		reads(name, following(false), types.JSONPath)
	}
	reads("jsonb_path_query_first", following(true), types.JSONPath)
	reads("jsonb_path_query_array", following(true), types.JSONPath)
	Exists.immutable.Reads, Value.immutable.Reads, Query.immutable.Reads = following(false), following(false), following(true)
	reads("jsonb_typeof", lookingAtKeys)
	reads("jsonb_array_length", lookingAtKeys)

	declareForScans("jsonb_text", text, func(out *vector.Builder, value string) error {
		converted, err := valueOf(value, text)
		out.AppendValue(converted)
		return err
	}).Fails(function.NeverFails).Reads = picking(true, slices.Clone, keyStep)
	declareForScans("jsonb_string", text, onlyOf(jsontext.String)).Fails(function.NeverFails).Form = function.JSONString
	declareForScans("jsonb_number", types.Numeric, onlyOf(jsontext.Number)).Fails(function.NeverFails).Form = function.JSONNumber
	declareForScans("jsonb_require_array", types.Bool, func(out *vector.Builder, value string) error {
		vector.Append(out, true)
		return requireElements(value)
	})
}

// declareForScans registers a function of one value, which the planner has a scan apply to what a path leads to.
func declareForScans(name string, result types.Type, convert func(out *vector.Builder, value string) error) *function.Scalar {
	f := function.Declare(name, result, function.Stateless(func(call *function.Call) error {
		for row := range call.Len {
			if err := convert(call.Out, call.Args[0].String(row)); err != nil {
				return err
			}
		}
		return nil
	}), jsonb)
	f.Internal, f.Reads = true, lookingAtKeys
	return f
}

// onlyOf converts strings, or numbers, and gives null for all else.
func onlyOf(kind jsontext.Kind) func(*vector.Builder, string) error {
	return func(out *vector.Builder, value string) error {
		if jsontext.KindOf(value) != kind {
			out.AppendNull()
			return nil
		}
		if kind == jsontext.Number {
			number, err := codec.ParseDecimal(value)
			if err == nil {
				out.AppendDecimal(number)
			}
			return err
		}
		unquoted, err := jsontext.Unquote(value)
		out.AppendString(unquoted)
		return err
	}
}

func listed(args []types.Value) []types.Value { return types.DecodeArray(args[0].Bytes, text).Elements }

func keyStep(v types.Value) shred.Step { return shred.Step{Key: quote(v.Bytes)} }
func indexStep(v types.Value) shred.Step {
	return shred.Step{Index: int(v.Int), Indexes: true, Wraps: true}
}

func keyOrIndexStep(v types.Value) shred.Step {
	step := keyStep(v)
	step.Index, step.Indexes = indexIn(v.Bytes)
	return step
}

func picking(asText bool, operands func([]types.Value) []types.Value, step func(types.Value) shred.Step) func([]types.Value) (shred.Access, bool) {
	return func(args []types.Value) (shred.Access, bool) {
		access := shred.Access{Picks: true, Text: asText}
		for _, operand := range operands(args) {
			if operand.Null {
				return access, false
			}
			access.Steps = append(access.Steps, step(operand))
		}
		return access, true
	}
}

func lookingAt(quotedKeys []string) (access shred.Access) {
	access.Only = shred.Selection{Partial: true, Keys: quotedKeys}
	return access
}

func lookingAtKeys(keys []types.Value) (shred.Access, bool) {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = quote(key.Bytes)
	}
	return lookingAt(quoted), len(keys) <= maxKeys
}

// maxKeys keeps the search for a key among those that a call looks at short.
const maxKeys = 64

// keysWithin returns those at any depth of a value, or some of them if there are more than maxKeys.
func keysWithin(value string) (keys []string) {
	for rest := value; ; {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			return keys
		}
		end := start + jsontext.QuotedLength(rest[start:])
		if strings.HasPrefix(rest[end:], ":") && !slices.Contains(keys, rest[start:end]) && len(keys) <= maxKeys {
			keys = append(keys, rest[start:end])
		}
		rest = rest[end:]
	}
}

// following describes a function of a jsonpath. One that names all the members which it goes into can see nothing
// of the others, since objects are never compared, unless the function returns the items that it finds.
func following(returnsItems bool) func([]types.Value) (shred.Access, bool) {
	return func(args []types.Value) (shred.Access, bool) {
		path, err := jsonpath.Parse(args[0].Bytes, codec.ParseDecimal)
		access := lookingAt(nil)
		if err != nil || !namesMembers(path.Root, &access.Only.Keys) {
			return access, false
		}
		last := path.Root
		for last.Op == jsonpath.Filter || last.Op == jsonpath.Elements || last.Op == jsonpath.AnyElement {
			last = last.Args[0]
		}
		if returnsItems && last.Op == jsonpath.Member {
			access.Only.Whole = []string{quote(last.Text)}
		}
		return access, !returnsItems || last.Op != jsonpath.Document
	}
}

// namesMembers adds the keys in a path to a list, and reports whether it has no other way into an object, and no variable.
func namesMembers(n *jsonpath.Node, keys *[]string) bool {
	switch {
	case n == nil:
		return true
	case n.Op == jsonpath.Member:
		*keys = append(*keys, quote(n.Text))
	case n.Op == jsonpath.AnyMember, n.Op == jsonpath.Descendants, n.Op == jsonpath.Variable, n.Op == jsonpath.LikeRegex,
		n.Op == jsonpath.Method && !slices.Contains(plainMethods, n.Text):
		return false
	}
	return len(*keys) <= maxKeys && !slices.ContainsFunc(n.Args, func(arg *jsonpath.Node) bool { return !namesMembers(arg, keys) })
}

// plainMethods depend on no setting, and list no object's members.
var plainMethods = []string{"type", "size", "abs", "floor", "ceiling", "double", "number", "decimal", "integer", "bigint", "boolean", "string"}
