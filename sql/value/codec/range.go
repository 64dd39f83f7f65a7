package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/ranges"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	f := format{parser: rangeParser, binaryParser: binaryRangeParser, printer: rangePrinter, binaryPrinter: binaryRangePrinter}
	for kind := types.KindInt4Range; kind <= types.KindTSTZMultirange; kind++ {
		formats[kind] = f
	}
	formats[types.KindRange], formats[types.KindMultirange] = f, f
}

// The flags of a range's binary format.
const (
	rangeEmpty = 1 << iota
	rangeLowerInclusive
	rangeUpperInclusive
	rangeLowerInfinite
	rangeUpperInfinite
)

// spelledRange is a range as either format gives it, with its bounds still unread.
type spelledRange struct {
	flags  byte
	bounds [2]string
}

// newRangeParser returns a parser of ranges or multiranges, given one of their bounds and a way to find those.
func newRangeParser(t types.Type, bound *Parser, split func(input string) ([]spelledRange, error)) *Parser {
	algebra, scratch := ranges.Of(t), vector.NewBuilder(t.Subtype(), nil)
	var set ranges.Set
	return bytesParser(func(dst []byte, input string) ([]byte, error) {
		spelled, err := split(input)
		if err != nil {
			return dst, err
		}
		set = set[:0]
		for _, r := range spelled {
			if r.flags&rangeEmpty != 0 {
				continue
			}
			values := [2]types.Value{types.Null, types.Null}
			for i, text := range r.bounds {
				if err == nil && r.flags&(rangeLowerInfinite<<i) == 0 {
					values[i], err = bound.value(text, scratch)
				}
			}
			if err == nil {
				set, err = algebra.Make(set, values[0], values[1], r.flags&rangeLowerInclusive != 0, r.flags&rangeUpperInclusive != 0)
			}
			if err != nil {
				return dst, err
			}
		}
		return algebra.AppendEncoded(dst, algebra.Normalize(set)), nil
	})
}

func rangeParser(env *function.Env, t types.Type) *Parser {
	return newRangeParser(t, NewParser(env, t.Subtype()), func(text string) ([]spelledRange, error) {
		l, noun := rangeLiteral{rest: text}, "range"
		if t.IsRange() {
			l.single()
		} else {
			noun = "multirange"
			l.multiple()
		}
		l.require(strings.Trim(l.rest, spaces) == "", "Junk after the end of the value.")
		if l.fault != "" {
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed %s literal: "%s"`, noun, text).WithDetail("%s", l.fault)
		}
		return l.found, nil
	})
}

// rangeLiteral reads the text format. It keeps the first fault, after which it sees no more text.
type rangeLiteral struct {
	rest, fault string
	found       []spelledRange
}

func (l *rangeLiteral) require(condition bool, fault string) {
	if !condition && l.fault == "" {
		l.rest, l.fault = "", fault
	}
}

func (l *rangeLiteral) accept(token string) bool {
	l.rest = strings.TrimLeft(l.rest, spaces)
	found := len(l.rest) >= len(token) && strings.EqualFold(l.rest[:len(token)], token)
	if found {
		l.rest = l.rest[len(token):]
	}
	return found
}

func (l *rangeLiteral) multiple() {
	l.require(l.accept("{"), "Missing left brace.")
	for closed := l.accept("}"); !closed && l.fault == ""; {
		l.single()
		closed = l.accept("}")
		l.require(closed || l.accept(","), "Expected comma or end of multirange.")
	}
}

func (l *rangeLiteral) single() {
	var r spelledRange
	switch {
	case l.accept("empty"):
		return
	case l.accept("["):
		r.flags |= rangeLowerInclusive
	default:
		l.require(l.accept("("), "Missing left parenthesis or bracket.")
	}
	l.bound(&r, 0)
	l.require(l.accept(","), "Missing comma after lower bound.")
	l.bound(&r, 1)
	if l.accept("]") {
		r.flags |= rangeUpperInclusive
	} else {
		l.require(l.accept(")"), "Too many commas.")
	}
	l.found = append(l.found, r)
}

func (l *rangeLiteral) bound(r *spelledRange, which int) {
	var text []byte
	i, quoted := 0, false
	for ; i < len(l.rest) && (quoted || strings.IndexByte(",)]", l.rest[i]) < 0); i++ {
		switch c := l.rest[i]; {
		case c == '\\' || c == '"' && quoted && byteAt(l.rest, i+1) == '"':
			i++
			text = append(text, byteAt(l.rest, i))
		case c == '"':
			quoted = !quoted
		default:
			text = append(text, c)
		}
	}
	if i == 0 {
		r.flags |= rangeLowerInfinite << which
	}
	r.bounds[which], l.rest = string(text), l.rest[min(i, len(l.rest)):]
	l.require(l.rest != "", "Unexpected end of input.")
}

func binaryRangeParser(env *function.Env, t types.Type) *Parser {
	return newRangeParser(t, NewBinaryParser(env, t.Subtype()), func(data string) (found []spelledRange, _ error) {
		if t.IsRange() {
			r, err := splitBinaryRange(data)
			return []spelledRange{r}, err
		}
		w := wire{rest: data}
		for count := w.uint(4); count > 0; count-- {
			r, err := splitBinaryRange(w.take(int(w.int32())))
			if err != nil {
				return nil, err
			}
			found = append(found, r)
		}
		return found, w.finish()
	})
}

func splitBinaryRange(data string) (spelledRange, error) {
	w := wire{rest: data}
	r := spelledRange{flags: byte(w.uint(1))}
	for i := range r.bounds {
		if r.flags&(rangeEmpty|rangeLowerInfinite<<i) == 0 {
			r.bounds[i] = w.take(int(w.int32()))
		}
	}
	return r, w.finish()
}

// setPrinter decodes each value, and gives appendSet a way to hold one of its bounds as a vector of one row.
func setPrinter(t types.Type, appendSet func(dst []byte, set ranges.Set, load func(*types.Cut) *vector.Vector) []byte) *Printer {
	algebra, scratch := ranges.Of(t), vector.NewBuilder(t.Subtype(), nil)
	load := func(cut *types.Cut) *vector.Vector {
		scratch.Reset()
		scratch.AppendValue(cut.Value)
		return scratch.Vector()
	}
	var set ranges.Set
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		set = algebra.Decode(set[:0], encoded)
		return appendSet(dst, set, load)
	})
}

func rangePrinter(env *function.Env, t types.Type) *Printer {
	printer, multiple := NewPrinter(env, t.Subtype()), t.IsMultirange()
	var text []byte
	return setPrinter(t, func(dst []byte, set ranges.Set, load func(*types.Cut) *vector.Vector) []byte {
		appendBound := func(dst []byte, cut *types.Cut) []byte {
			if !cut.Bounded() {
				return dst
			}
			text = printer.Append(text[:0], load(cut), 0)
			return appendField(dst, text, "()[],")
		}
		dst = appendIf(appendIf(dst, multiple, "{"), !multiple && len(set) == 0, "empty")
		for i := range set {
			lower, upper := &set[i].Lower, &set[i].Upper
			dst = appendBound(append(appendIf(dst, i > 0, ","), "(["[vector.Bit(lower.Side == types.Below)]), lower)
			dst = append(appendBound(append(dst, ','), upper), ")]"[vector.Bit(upper.Side == types.Above)])
		}
		return appendIf(dst, multiple, "}")
	})
}

func binaryRangePrinter(env *function.Env, t types.Type) *Printer {
	printer, multiple := NewBinaryPrinter(env, t.Subtype()), t.IsMultirange()
	lowerFlags := [...]byte{types.BelowAll: rangeLowerInfinite, types.Below: rangeLowerInclusive, types.Above: 0}
	upperFlags := [...]byte{types.Above: rangeUpperInclusive, types.AboveAll: rangeUpperInfinite}
	var one []byte
	return setPrinter(t, func(dst []byte, set ranges.Set, load func(*types.Cut) *vector.Vector) []byte {
		if multiple {
			dst = appendInt32(dst, int32(len(set)))
		} else if len(set) == 0 {
			return append(dst, rangeEmpty)
		}
		for i := range set {
			one = append(one[:0], lowerFlags[set[i].Lower.Side]|upperFlags[set[i].Upper.Side])
			for _, cut := range [...]*types.Cut{&set[i].Lower, &set[i].Upper} {
				if cut.Bounded() {
					one = printer.appendSized(one, load(cut), 0)
				}
			}
			if multiple {
				dst = appendInt32(dst, int32(len(one)))
			}
			dst = append(dst, one...)
		}
		return dst
	})
}
