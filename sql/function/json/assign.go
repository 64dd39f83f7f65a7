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

// jsonb_assign is SET column[step]... = value. Its last argument stands in for a null column.
func init() {
	f := declareWriter("jsonb_assign", jsonb, func(s *site) (string, error) {
		path := s.texts(1).Elements
		if slices.ContainsFunc(path, func(step types.Value) bool { return step.Null }) {
			return absent, sqlerr.New(sqlerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
		}
		json, value := function.Optional(s.Call, 3, s.row, ""), "null"
		if !s.null(0) {
			json = s.text(0)
		}
		if !s.null(2) {
			value = s.text(2)
		}
		return assign(s.Env.Context, json, path, 0, value)
	}, jsonb, textArray, jsonb, text)
	f.CalledOnNull, f.Internal = true, true
}

// assign is like jsonb_set, but makes what the path lacks, and pads arrays with nulls.
func assign(ctx context.Context, json string, path []types.Value, depth int, value string) (_ string, err error) {
	const maxPadding = 1 << 22
	if depth == len(path) {
		return value, nil
	} else if depth > jsontext.MaxDepth {
		return absent, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	} else if err := ctx.Err(); err != nil {
		return absent, err
	}
	step := path[depth].Bytes
	index, isIndex := indexIn(step)
	switch created := json == absent; {
	case created && isIndex:
		json, index = "[]", max(index, 0)
	case created:
		json = "{}"
	}
	switch jsontext.KindOf(json) {
	case jsontext.Object:
		if value, err = assign(ctx, member(json, step), path, depth+1, value); err != nil {
			return absent, err
		}
		return edit{ctx: ctx, path: path[depth : depth+1], value: value, create: true}.apply(json, 0)
	case jsontext.Array:
	default:
		return absent, invalid("cannot replace existing key")
	}
	items, old := elements(json), absent
	switch {
	case !isIndex:
		return absent, sqlerr.New(sqlerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, depth+1, step)
	case index < -len(items):
		return absent, invalid("path element at position %d is out of range: %d", depth+1, index)
	case index > len(items)+maxPadding:
		return absent, sqlerr.New(sqlerr.ProgramLimitExceeded, "path element at position %d is too far beyond the end of its array", depth+1)
	case index < 0:
		index += len(items)
	}
	if index < len(items) {
		old = items[index]
	} else if err := function.CheckCount(index + 1 - len(items)); err != nil {
		return absent, err
	} else {
		items = append(items, slices.Repeat([]string{"null"}, index+1-len(items))...)
	}
	items[index], err = assign(ctx, old, path, depth+1, value)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return absent, err
	}
	return arrayOf(items), nil
}
