package codec

import (
	"bytes"
	"math"
	"regexp"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A geometric value is held in its binary format: its float8s, after their number of points for a polygon,
// and before that whether it is closed for a path.
func init() {
	for kind := types.KindPoint; kind <= types.KindCircle; kind++ {
		formats[kind] = format{parser: parsing(appendParsedShape), binaryParser: receiving(readShape), printer: shapePrinter}
	}
}

// shape is any geometric value. Its numbers are the coordinates of its points, and a circle's radius; or a line's coefficients.
type shape struct {
	numbers []float64
	open    bool
}

func hasAnyPoints(t types.Type) bool { return t.Kind == types.KindPath || t.Kind == types.KindPolygon }

func decodeShape(w *wire, t types.Type) (s shape) {
	count := int(t.Kind.Info().Size) / 8
	if t.Kind == types.KindPath {
		s.open = w.uint(1) == 0
	}
	if hasAnyPoints(t) {
		count = 2 * int(w.int32())
	}
	for len(s.numbers) < count && !w.short {
		s.numbers = append(s.numbers, math.Float64frombits(w.uint(8)))
	}
	return s
}

// appendEncoded puts a box's upper right corner first. It reports whether s is a value of the type.
func (s shape) appendEncoded(dst []byte, t types.Type) (_ []byte, valid bool) {
	n := s.numbers
	switch {
	case len(n) == 0, hasAnyPoints(t) && len(n)%2 != 0, !hasAnyPoints(t) && 8*len(n) != int(t.Kind.Info().Size),
		t.Kind == types.KindCircle && n[2] < 0, t.Kind == types.KindLine && nearly(n[0], 0) && nearly(n[1], 0):
		return dst, false
	case t.Kind == types.KindBox:
		for axis := range 2 {
			if types.FloatKey(n[axis]) < types.FloatKey(n[axis+2]) {
				n[axis], n[axis+2] = n[axis+2], n[axis]
			}
		}
	case t.Kind == types.KindPath:
		dst = append(dst, byte(vector.Bit(!s.open)))
	}
	if hasAnyPoints(t) {
		dst = appendInt32(dst, int32(len(n)/2))
	}
	for _, number := range n {
		dst = appendInt64(dst, int64(math.Float64bits(number)))
	}
	return dst, true
}

// nearly is the equality of PostgreSQL's geometry.
func nearly(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-6 }

func readShape(dst []byte, w *wire, t types.Type) ([]byte, error) {
	dst, valid := decodeShape(w, t).appendEncoded(dst, t)
	if !valid {
		return dst, invalidBinary(t, "shape")
	}
	return dst, nil
}

// shapeSpellings match the text of each kind, once it has no spaces and an n in the place of each number.
var shapeSpellings = func() map[types.Kind]*regexp.Regexp {
	const two = `\[P,?P,?[\])]|\(P,?P,?\)|P,?P,?`
	spellings := map[types.Kind]*regexp.Regexp{}
	for kind, pattern := range map[types.Kind]string{
		types.KindPoint: `P`, types.KindLseg: two, types.KindBox: `\(P,?P,?\)|P,?P,?`, types.KindLine: `\{n,n,n\}|` + two,
		types.KindPath: `\[P(,P)*[\])]|\(P(,P)*\)|P(,P)*`, types.KindPolygon: `\(P(,P)*\)|P(,P)*`,
		types.KindCircle: `<P,?n[>)]|\(\(n,n\),?n[>)]|P,?n`,
	} {
		spellings[kind] = regexp.MustCompile("^(" + strings.ReplaceAll(pattern, "P", `(n,n|\(n,n\))`) + ")$")
	}
	return spellings
}()

func appendParsedShape(dst []byte, text string, t types.Type) ([]byte, error) {
	const punctuation = "()[]{}<>,"
	var s shape
	var spelling []byte
	for rest := strings.TrimLeft(text, spaces); rest != ""; rest = strings.TrimLeft(rest, spaces) {
		end := strings.IndexAny(rest, punctuation+spaces)
		if end == 0 {
			spelling, rest = append(spelling, rest[0]), rest[1:]
			continue
		} else if end < 0 {
			end = len(rest)
		}
		number, err := parseFloat(rest[:end], types.Float8)
		if sqlerr.Is(err, sqlerr.NumericValueOutOfRange) {
			return dst, err
		} else if err != nil {
			return dst, invalidSyntax(t, text)
		}
		s.numbers, spelling, rest = append(s.numbers, number), append(spelling, 'n'), rest[end:]
	}
	if !shapeSpellings[t.Kind].Match(spelling) || bytes.Contains(spelling, []byte("nn")) {
		return dst, invalidSyntax(t, text)
	}
	s.open = spelling[0] == '['
	if n := s.numbers; t.Kind == types.KindLine && len(n) == 4 {
		s.numbers = lineThrough(n[0], n[1], n[2], n[3])
	}
	dst, valid := s.appendEncoded(dst, t)
	if !valid {
		return dst, invalidSyntax(t, text)
	}
	return dst, nil
}

// lineThrough returns A, B and C of Ax + By + C = 0, or nothing if the points are one.
func lineThrough(x1, y1, x2, y2 float64) []float64 {
	switch slope := (y1 - y2) / (x1 - x2); {
	case nearly(x1, x2) && nearly(y1, y2):
		return nil
	case nearly(x1, x2) || math.IsInf(slope, 0):
		return []float64{-1, 0, x1}
	case nearly(y1, y2) || slope == 0:
		return []float64{0, -1, y1}
	default:
		return []float64{slope, -1, y1 - float64(slope*x1) + 0}
	}
}

func shapePrinter(env *function.Env, t types.Type) *Printer {
	float := floatFormat{bits: 64, digits: 15, extra: env.Settings.ExtraFloatDigits}
	return bytesPrinter(func(dst []byte, value string) []byte {
		s := decodeShape(&wire{rest: value}, t)
		var opening, closing string
		switch {
		case t.Kind == types.KindLine:
			opening, closing = "{", "}"
		case t.Kind == types.KindCircle:
			opening, closing = "<", ">"
		case t.Kind == types.KindLseg || s.open:
			opening, closing = "[", "]"
		case hasAnyPoints(t):
			opening, closing = "(", ")"
		}
		dst = append(dst, opening...)
		for i, number := range s.numbers {
			inPoint := t.Kind != types.KindLine && i|1 < len(s.numbers)
			dst = appendIf(appendIf(dst, i > 0, ","), inPoint && i%2 == 0, "(")
			dst = appendIf(float.append(dst, number), inPoint && i%2 == 1, ")")
		}
		return append(dst, closing...)
	})
}
