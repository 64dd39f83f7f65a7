package json

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/jsonpath"
	"github.com/shoaldb/shoal/sql/jsontext"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

func asNumber(item string) (types.Decimal, bool) {
	if jsontext.KindOf(item) != jsontext.Number {
		return types.Decimal{}, false
	}
	d, err := codec.ParseDecimal(item)
	return d, err == nil
}

func (q *query) sign(n *jsonpath.Node, emit sink) error {
	items, err := q.collect(n.Args[0], true)
	for i := 0; err == nil && i < len(items); i++ {
		d, ok := asNumber(items[i])
		if !ok {
			return sqlerr.New(sqlerr.JSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.Text)
		}
		if n.Text == "-" {
			d = d.Neg()
		}
		err = emit(d.String())
	}
	return err
}

func (q *query) arithmetic(n *jsonpath.Node, emit sink) (err error) {
	var items [2][]string
	for i, arg := range n.Args {
		if items[i], err = q.collect(arg, true); err != nil {
			return err
		}
	}
	var operands [2]types.Decimal
	for i, side := range [...]string{"left", "right"} {
		ok := len(items[i]) == 1
		if ok {
			operands[i], ok = asNumber(items[i][0])
		}
		if !ok {
			return sqlerr.New(sqlerr.SingletonJSONItemRequired, "%s operand of jsonpath operator %s is not a single numeric value", side, n.Text)
		}
	}
	result, err := calculate(operands[0], n.Text, operands[1])
	if err != nil {
		return err
	}
	return emit(result.String())
}

func calculate(a types.Decimal, operator string, b types.Decimal) (types.Decimal, error) {
	switch {
	case operator == "+":
		return a.Add(b), nil
	case operator == "-":
		return a.Sub(b), nil
	case operator == "*":
		return a.Mul(b), nil
	case operator == "%" && b.Sign() != 0:
		return a.Sub(a.Quo(b, 0, types.TowardZero).Mul(b)), nil
	}
	return number.Divide(a, b)
}

func (q *query) method(n *jsonpath.Node, item string, emit sink) error {
	switch kind := jsontext.KindOf(item); {
	case n.Text == "type" && isMoment(item):
		return emit(quote(momentType(item).String()))
	case n.Text == "string" && isMoment(item):
		return emit(untagged(item))
	case n.Text == "type":
		return emit(quote(kind.String()))
	case n.Text == "size" && kind == jsontext.Array:
		return emit(strconv.Itoa(jsontext.Count(item)))
	case n.Text == "size" && q.Strict:
		return q.missing(sqlerr.JSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
	case n.Text == "size":
		return emit("1")
	case n.Text == "keyvalue":
		return q.keyValues(item, emit)
	case strings.HasPrefix(n.Text, "date") || strings.HasPrefix(n.Text, "time"):
		return q.readMoment(n, item, emit)
	case kind > jsontext.Null && kind < jsontext.Array && !isMoment(item):
		if converted := q.convert(n, item); converted != absent {
			return emit(converted)
		}
	}
	return sqlerr.New(sqlerr.NonNumericJSONItem, "jsonpath item method .%s() cannot be applied to %s", n.Text, untagged(item))
}

// keyValues numbers the document 0, and other objects as it meets them.
func (q *query) keyValues(object string, emit sink) error {
	if jsontext.KindOf(object) != jsontext.Object {
		return sqlerr.New(sqlerr.JSONObjectNotFound, "jsonpath item method .keyvalue() can only be applied to an object")
	}
	id := 0
	if object != q.document {
		q.objects++
		id = q.objects
	}
	for key, value := range jsontext.Members(object) {
		if err := emit(fmt.Sprintf(`{"id": %d, "key": %s, "value": %s}`, id, key, value)); err != nil {
			return err
		}
	}
	return nil
}

// convert applies a method to a scalar, and gives absent if it does not fit.
func (q *query) convert(n *jsonpath.Node, item string) string {
	text, _ := jsontext.Text(item)
	d, numeric := asNumber(item)
	switch {
	case n.Text == "string":
		return quote(text)
	case numeric && n.Text == "abs":
		return d.Abs().String()
	case numeric && n.Text == "floor":
		return d.Round(0, types.Floor).String()
	case numeric && n.Text == "ceiling":
		return d.Round(0, types.Ceiling).String()
	case numeric && (n.Text == "integer" || n.Text == "bigint"):
		text = d.Round(0, types.Nearest).String()
	}
	t, ok := methodType(n)
	if numeric && t == types.Bool {
		t = types.Int4
	}
	value, err := codec.ParseValue(q.env, t, text)
	switch {
	case !ok || err != nil || math.IsInf(value.Float, 0) || math.IsNaN(value.Float):
		return absent
	case n.Text == "boolean":
		return strconv.FormatBool(value.Int != 0)
	case t == types.Float8 && numeric:
		return item
	case t == types.Float8:
		d, _ = codec.ParseDecimal(strconv.FormatFloat(value.Float, 'g', 15, 64))
		return d.String()
	case types.DecodeDecimal(value.Bytes).Class != types.Finite:
		return absent
	}
	return codec.FormatValue(q.env, t, value)
}

var methodTypes = map[string]types.Type{
	"boolean": types.Bool, "integer": types.Int4, "bigint": types.Int8, "double": types.Float8, "number": types.Numeric, "decimal": types.Numeric,
}

func methodType(n *jsonpath.Node) (types.Type, bool) {
	const maxPrecision = 1000
	t, ok := methodTypes[n.Text]
	var bounds [2]int
	for i, arg := range n.Args[1:] {
		bound, whole := indexIn(arg.Text)
		bounds[i], ok = bound, ok && whole && max(bound, -bound) <= maxPrecision
	}
	t.Mod = types.Modifier{Set: len(n.Args) > 1, Size: int32(bounds[0]), Scale: int16(bounds[1])}
	return t, ok && (!t.Mod.Set || bounds[0] > 0)
}
