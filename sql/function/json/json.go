// Package json declares the functions, operators and aggregates of json and jsonb.
//
// Both are text, so most bodies serve both. A body that makes jsonb writes any valid
// JSON, and its result is then made canonical.
package json

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

var (
	jsonb     = types.JSONB
	text      = types.Text
	textArray = types.ArrayOf(types.Text)
	// flavors holds the two types under the prefixes of their functions' names.
	flavors = map[string]types.Type{"json": types.JSON, "jsonb": types.JSONB}
)

// absent stands for SQL's null among JSON texts, none of which is empty.
const absent = ""

// site is one row of a call.
type site struct {
	*function.Call
	row      int
	printers []*codec.Printer
	scratch  []byte
}

func (s *site) null(arg int) bool       { return s.Args[arg].IsNull(s.row) }
func (s *site) text(arg int) string     { return s.Args[arg].String(s.row) }
func (s *site) document(arg int) string { return jsontext.Trim(s.text(arg)) }

func (s *site) canceled() bool { return s.Env.Poll() != nil }

func (s *site) texts(arg int) types.Array { return types.DecodeArray(s.text(arg), text) }

// converted returns an argument of any type as JSON.
func (s *site) converted(arg int) string {
	for _, v := range s.Args[len(s.printers):] {
		s.printers = append(s.printers, codec.NewJSONPrinter(s.Env, v.Type))
	}
	return string(s.printers[arg].Append(nil, s.Args[arg], s.row))
}

// declareReader registers a function that picks out part of its first argument: as JSON, or as text if that is its result.
func declareReader(name string, result types.Type, read func(*site) string, args ...types.Type) *function.Scalar {
	return function.Declare(name, result, function.EachRow(func(s *site, call *function.Call, row int) error {
		s.Call, s.row = call, row
		value, err := valueOf(read(s), result)
		call.Out.AppendValue(value)
		return err
	}), args...).Takes(function.InPlace, 1)
}

func valueOf(json string, t types.Type) (value types.Value, err error) {
	switch {
	case json == absent || t == text && json == "null":
		return types.Null, nil
	case t == text:
		json, err = jsontext.Text(json)
	}
	return types.Value{Bytes: json}, err
}

// declareWriter registers a function that makes new JSON.
func declareWriter(name string, result types.Type, write func(*site) (string, error), args ...types.Type) *function.Scalar {
	return function.Declare(name, result, writing(write), args...)
}

func writing(write func(*site) (string, error)) function.Kernel {
	return function.EachRow(func(s *site, call *function.Call, row int) error {
		s.Call, s.row = call, row
		json, err := write(s)
		if err != nil || json == absent {
			call.Out.AppendNull()
			return err
		}
		s.scratch, err = appendAs(call.Env.Context, s.scratch[:0], json, call.Out.Type())
		call.Out.AppendBytes(s.scratch)
		return err
	})
}

func appendAs(ctx context.Context, dst []byte, json string, t types.Type) ([]byte, error) {
	if t == jsonb {
		return codec.AppendJSONBUntil(ctx, dst, json)
	}
	return append(memory.Grow(dst, len(json)), json...), nil
}

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func quote(s string) string { return string(jsontext.AppendQuoted(nil, s)) }

func elements(array string) []string { return slices.Collect(jsontext.Elements(array)) }

func arrayOf(elements []string) string { return enclosed("[", elements, ", ", "]") }

// enclosed joins items, whose sum may be far more than the document that they are parts of.
func enclosed(opener string, items []string, separator, closer string) string {
	size := len(opener) + len(closer)
	for _, item := range items {
		size += len(item) + len(separator)
	}
	out := append(memory.Grow(nil, size), opener...)
	for i, item := range items {
		if i > 0 {
			out = append(out, separator...)
		}
		out = append(out, item...)
	}
	out = append(out, closer...)
	return unsafe.String(unsafe.SliceData(out), len(out))
}

// keyIs reports whether a quoted key spells name. One that text cannot hold spells nothing.
func keyIs(quoted, name string) bool {
	key, err := jsontext.Unquote(quoted)
	return err == nil && key == name
}

// member returns the last value under a key, if value is an object.
func member(value, name string) (found string) {
	if jsontext.KindOf(value) != jsontext.Object {
		return absent
	}
	for key, item := range jsontext.Members(value) {
		if keyIs(key, name) {
			found = item
		}
	}
	return found
}

// elementAt counts from 0, or back from -1, if value is an array.
func elementAt(value string, index int) string {
	if jsontext.KindOf(value) != jsontext.Array {
		return absent
	}
	return jsontext.Element(value, index)
}

// indexIn reads a step of a path as an array's index.
func indexIn(step string) (int, bool) {
	n, err := strconv.ParseInt(strings.TrimLeft(step, " "), 10, 32)
	return int(n), err == nil
}
