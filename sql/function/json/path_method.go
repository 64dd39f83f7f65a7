package json

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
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
		if !ok && n == q.probed { // any number among the items will do
			continue
		} else if !ok {
			return sqlerr.New(sqlerr.JSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.Text)
		}
		if n.Text == "-" {
			d = d.Neg()
		}
		err = cmp.Or(emit(d.String()), q.env.Poll())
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
	if err := cmp.Or(err, q.env.Poll()); err != nil {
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
		return q.keyValues(n, item, emit)
	case strings.HasPrefix(n.Text, "date") || strings.HasPrefix(n.Text, "time"):
		return q.readMoment(n, item, emit)
	case kind > jsontext.Null && kind < jsontext.Array && !isMoment(item):
		if converted, err := q.convert(n, item); err != nil {
			return err
		} else if converted != absent {
			return emit(converted)
		}
	}
	return sqlerr.New(sqlerr.NonNumericJSONItem, "jsonpath item method .%s() cannot be applied to %s", n.Text, untagged(item))
}

// convert applies a method to a scalar, and gives absent if it does not fit.
func (q *query) convert(n *jsonpath.Node, item string) (string, error) {
	converted := q.convertScalar(n.Text, item)
	if converted == absent || len(n.Args) == 1 {
		return converted, nil
	}
	t, err := decimalType(n.Args[1:])
	if err != nil {
		return absent, err
	}
	if value, err := codec.ParseValue(q.env, t, converted); err == nil {
		return codec.FormatValue(q.env, t, value), nil
	}
	return absent, nil
}

func (q *query) convertScalar(method, item string) string {
	text, _ := jsontext.Text(item)
	d, numeric := asNumber(item)
	switch {
	case method == "string":
		return quote(text)
	case method == "boolean" && text != strings.TrimSpace(text):
		return absent
	case numeric && method == "abs":
		return d.Abs().String()
	case numeric && method == "floor":
		return d.Round(0, types.Floor).String()
	case numeric && method == "ceiling":
		return d.Round(0, types.Ceiling).String()
	case numeric && (method == "integer" || method == "bigint"):
		text = d.Round(0, types.Nearest).String()
	}
	t, ok := methodTypes[method]
	if numeric && t == types.Bool {
		t = types.Int4
	}
	value, err := codec.ParseValue(q.env, t, text)
	switch {
	case !ok || err != nil || math.IsInf(value.Float, 0) || math.IsNaN(value.Float):
		return absent
	case method == "boolean":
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

// decimalType returns the numeric of a precision and perhaps a scale.
func decimalType(args []*jsonpath.Node) (types.Type, error) {
	const maxPrecision = 1000
	var bounds [2]int
	for i, arg := range args {
		var fits bool
		bounds[i], fits = indexIn(arg.Text)
		if !fits {
			return types.Unknown, sqlerr.New(sqlerr.NonNumericJSONItem, "argument of jsonpath item method .decimal() is out of range for type integer")
		}
	}
	switch precision, scale := bounds[0], bounds[1]; {
	case precision < 1 || precision > maxPrecision:
		return types.Unknown, invalid("NUMERIC precision %d must be between 1 and %d", precision, maxPrecision)
	case max(scale, -scale) > maxPrecision:
		return types.Unknown, invalid("NUMERIC scale %d must be between %d and %d", scale, -maxPrecision, maxPrecision)
	}
	t := types.Numeric
	t.Mod = types.Modifier{Set: true, Size: int32(bounds[0]), Scale: int16(bounds[1])}
	return t, nil
}
