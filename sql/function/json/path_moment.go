package json

import (
	"regexp"
	"strings"

	"github.com/shoaldb/shoal/sql/calendar"
	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/jsonpath"
	"github.com/shoaldb/shoal/sql/jsontext"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// A moment is an item that a date or time method made: its JSON string, and then a
// tag that no JSON ends with, of a zero byte and its kind.

func isMoment(item string) bool         { return len(item) > 2 && item[len(item)-2] == 0 }
func momentType(item string) types.Type { return types.Type{Kind: types.Kind(item[len(item)-1])} }

func untagged(item string) string {
	if isMoment(item) {
		return item[:len(item)-2]
	}
	return item
}

var momentMethods = map[string]types.Type{
	"date": types.Date, "time": types.Time, "time_tz": types.TimeTZ, "timestamp": types.Timestamp, "timestamp_tz": types.TimestampTZ,
}

// isoMoment has groups for the date, the time and the zone.
var isoMoment = regexp.MustCompile(`^(\d{4,}-\d\d?-\d\d?)?(?:(?:^|[ T])(\d\d?:\d\d?:\d\d?(?:\.\d{1,6})?) ?([-+]\d\d?(?::\d\d)?|[A-Za-z]+)?)?$`)

// recognize returns the type that an ISO text has, or Unknown, and its zone as written.
func recognize(text string) (types.Type, string) {
	switch parts := isoMoment.FindStringSubmatch(text); {
	case parts == nil || text == "":
		return types.Unknown, ""
	case parts[2] == "":
		return types.Date, ""
	case parts[1] == "":
		return [...]types.Type{types.Time, types.TimeTZ}[min(len(parts[3]), 1)], parts[3]
	default:
		return [...]types.Type{types.Timestamp, types.TimestampTZ}[min(len(parts[3]), 1)], parts[3]
	}
}

func hasZone(t types.Type) bool { return t.Is(types.KindTimeTZ) || t.Is(types.KindTimestampTZ) }
func isClock(t types.Type) bool { return t.Is(types.KindTime) || t.Is(types.KindTimeTZ) }

func (q *query) readMoment(n *jsonpath.Node, item string, emit sink) error {
	if jsontext.KindOf(item) != jsontext.String || isMoment(item) {
		return sqlerr.New(sqlerr.InvalidJSONDatetime, "jsonpath item method .%s() can only be applied to a string", n.Text)
	}
	text, _ := jsontext.Unquote(item)
	from, zone := recognize(text)
	to, converts := momentMethods[n.Text]
	switch {
	case !converts && len(n.Args) > 1:
		return sqlerr.Unsupported("a template for the jsonpath item method .datetime()")
	case !converts:
		to = from
	case len(n.Args) > 1:
		precision, _ := indexIn(n.Args[1].Text)
		to.Mod = types.Modifier{Set: true, Size: int32(max(precision, 0))}
	}
	value, err := codec.ParseValue(q.env, from, text)
	if err != nil || from == types.Unknown || !cast.Allowed(from, to, cast.Explicit) {
		return sqlerr.New(sqlerr.InvalidJSONDatetime, `%s format is not recognized: "%s"`, n.Text, text)
	}
	converted, err := q.convertMoment(value, from, to)
	if err != nil {
		return err
	}
	shown := *q.env // a timestamp keeps the offset that it was written with
	if offset, numeric := codec.ParseOffset(zone); numeric {
		shown.Settings.TimeZone = calendar.FixedZone(offset).Name()
	} else if named := calendar.Abbreviated(strings.ToLower(zone)); named != nil {
		shown.Settings.TimeZone = calendar.FixedZone(named.RuleAt(value.Int).Offset).Name()
	}
	json := codec.NewJSONPrinter(&shown, to).Append(nil, converted, 0)
	if _, offset := calendar.UnpackTimeTZ(converted.Peek(0).Int); to.Is(types.KindTimeTZ) && offset%3600 == 0 {
		json = append(json[:len(json)-1], `:00"`...)
	}
	return emit(string(append(json, 0, byte(to.Kind))))
}

func (q *query) convertMoment(value types.Value, from, to types.Type) (*vector.Vector, error) {
	if hasZone(from) != hasZone(to) && !q.zoned {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert value from %s to %s without time zone usage", from.Kind.Info().Name, to.Kind.Info().Name).
			WithHint("Use *_tz() function for time zone support.")
	}
	call := function.Call{Env: q.env, Len: 1, Args: []*vector.Vector{vector.FromValues(from, value)}, Out: vector.NewBuilder(to, nil)}
	err := cast.Kernel(from, to, true)()(&call)
	return call.Out.Vector(), err
}

func (q *query) compareMoments(relation vector.Relation, left, right string) (truth, error) {
	if !isMoment(left) || !isMoment(right) || isClock(momentType(left)) != isClock(momentType(right)) {
		return unknown, nil
	}
	common := momentType(left)
	if cast.Allowed(common, momentType(right), cast.Implicit) {
		common = momentType(right)
	}
	var operands [2]*vector.Vector
	for i, item := range [...]string{left, right} {
		value, err := codec.ParseValue(q.env, momentType(item), strings.Trim(untagged(item), `"`))
		if err == nil {
			operands[i], err = q.convertMoment(value, momentType(item), common)
		}
		if err != nil {
			return unknown, err
		}
	}
	return truthOf(relation.Holds(vector.CompareRows(operands[0], 0, operands[1], 0))), nil
}
