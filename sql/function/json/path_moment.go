package json

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/function/timeformat"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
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

func allUntagged(items []string) []string {
	for i, item := range items {
		items[i] = untagged(item)
	}
	return items
}

var momentMethods = map[string]types.Type{
	"date": types.Date, "time": types.Time, "time_tz": types.TimeTZ, "timestamp": types.Timestamp, "timestamp_tz": types.TimestampTZ,
}

// field is a number of a date or a time, however many digits it has.
const field = `\s*\+?(\d+)`

var (
	isoDate = regexp.MustCompile(`^\s*([-+]?\d+)-` + field + `-` + field)
	// isoTime has groups for the hour, minute, second and fraction, and then for the zone's name, or its sign, hour and minute.
	isoTime = regexp.MustCompile(`^` + field + `:` + field + `:` + field + `(?:\.(\d{1,6}))?(?:([A-Za-z]+)|([-+ ])` + field + `(?::` + field + `)?)?\s*$`)
)

// recognize returns the type that an ISO text has, or Unknown, and the text and its zone as that type reads them.
func recognize(text string) (t types.Type, plain, zone string) {
	number := func(digits string) int {
		n, _ := strconv.ParseInt(digits, 10, 32) // the largest, if it is too large
		return int(n)
	}
	era, kinds := "", [...]types.Type{types.Time, types.TimeTZ}
	if date := isoDate.FindStringSubmatch(text); date != nil {
		// As in to_date, a field of zero is the first.
		year := number(date[1])
		plain = fmt.Sprintf("%04d-%02d-%02d ", max(year, -year, 1), max(number(date[2]), 1), max(number(date[3]), 1))
		if year <= 0 {
			era = " BC"
		}
		text = text[len(date[0]):]
		switch {
		case strings.TrimSpace(text) == "":
			return types.Date, plain + era, ""
		case text[0] != ' ' && text[0] != 'T':
			return types.Unknown, "", ""
		}
		text, kinds = text[1:], [...]types.Type{types.Timestamp, types.TimestampTZ}
	}
	clock := isoTime.FindStringSubmatch(text)
	if clock == nil || number(clock[1]) > 23 || number(clock[3]) > 59 || clock[5] != "" && calendar.Abbreviated(strings.ToLower(clock[5])) == nil {
		return types.Unknown, "", ""
	}
	zone = clock[5]
	if clock[6] != "" {
		zone = fmt.Sprintf("%s%02d:%02d", strings.Replace(clock[6], " ", "+", 1), number(clock[7]), number(clock[8]))
	}
	plain += fmt.Sprintf("%02d:%02d:%02d.%s0 %s%s", number(clock[1]), number(clock[2]), number(clock[3]), clock[4], zone, era)
	return kinds[min(len(zone), 1)], plain, zone
}

func hasZone(t types.Type) bool { return t.Is(types.KindTimeTZ) || t.Is(types.KindTimestampTZ) }
func isClock(t types.Type) bool { return t.Is(types.KindTime) || t.Is(types.KindTimeTZ) }

// parsedMoment has an offset if its type has a zone.
type parsedMoment struct {
	t      types.Type
	value  types.Value
	offset int
}

func errNotRecognized(n *jsonpath.Node, text string) error {
	return sqlerr.New(sqlerr.InvalidJSONDatetime, `%s format is not recognized: "%s"`, n.Text, text)
}

// parseMoment reads a text by the method's template, or else as ISO 8601.
func (q *query) parseMoment(n *jsonpath.Node, text string) (read parsedMoment, _ error) {
	if n.Text == "datetime" && len(n.Args) > 1 {
		format, _ := jsontext.Unquote(n.Args[1].Text)
		template, err := timeformat.NewTemplate(format)
		if err != nil {
			return read, pathError{err}
		}
		read.t = template.Type
		read.value, read.offset, err = template.Read(text)
		return read, err
	}
	t, plain, zone := recognize(text)
	value, err := codec.ParseValue(q.env, t, plain)
	if err != nil || t == types.Unknown {
		return read, errNotRecognized(n, text)
	}
	offset, _ := codec.ParseOffset(zone)
	if named := calendar.Abbreviated(strings.ToLower(zone)); named != nil {
		offset = named.RuleAt(value.Int).Offset
	}
	return parsedMoment{t, value, offset}, nil
}

func (q *query) readMoment(n *jsonpath.Node, item string, emit sink) error {
	if jsontext.KindOf(item) != jsontext.String || isMoment(item) {
		return sqlerr.New(sqlerr.InvalidJSONDatetime, "jsonpath item method .%s() can only be applied to a string", n.Text)
	}
	text, _ := jsontext.Unquote(item)
	read, err := q.parseMoment(n, text)
	if err != nil {
		return err
	}
	to, converts := momentMethods[n.Text]
	if !converts {
		to = read.t
	} else if len(n.Args) > 1 {
		precision, fits := indexIn(n.Args[1].Text)
		if !fits {
			return sqlerr.New(sqlerr.InvalidJSONDatetime, "time precision of jsonpath item method .%s() is out of range for type integer", n.Text)
		}
		to.Mod = types.Modifier{Set: true, Size: int32(max(precision, 0))}
	}
	if !cast.Allowed(read.t, to, cast.Explicit) {
		return errNotRecognized(n, text)
	}
	converted, err := q.convertMoment(read.value, read.t, to)
	if err != nil {
		return err
	}
	shown := *q.env // a timestamp keeps the offset that it was written with
	if hasZone(read.t) {
		shown.Settings.TimeZone = calendar.FixedZone(read.offset).Name()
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
