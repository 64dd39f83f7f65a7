package codec

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// arrayLiteral reads the text format of arrays.
type arrayLiteral struct {
	parser    *Parser
	elements  *vector.Builder
	delimiter string
	text      string
	rest      string
	lengths   [types.MaxDimensions]int32 // -1 until a list at that depth has ended
	rank      int                        // the depth of the elements; 0 until it is known
	unquoted  []byte
}

func arrayParser(env *function.Env, t types.Type) *Parser {
	a := &arrayLiteral{parser: NewParser(env, t.Element()), elements: vector.NewBuilder(t.Element(), nil), delimiter: t.Element().Delimiter()}
	return bytesParser(a.parse)
}

func (a *arrayLiteral) parse(dst []byte, text string) ([]byte, error) {
	a.text, a.rest, a.rank, a.lengths = text, text, 0, [...]int32{-1, -1, -1, -1, -1, -1}
	a.elements.Reset()
	dims, err := a.bounds()
	switch {
	case err != nil:
		return dst, err
	case dims != nil && !a.accept("="):
		return dst, a.malformed(`Missing "=" after array dimensions.`)
	case !a.accept("{"):
		return dst, a.malformed(`Array value must start with "{" or dimension information.`)
	}
	if err := a.list(1); err != nil {
		return dst, err
	}
	if strings.Trim(a.rest, spaces) != "" {
		return dst, a.malformed("Junk after closing right brace.")
	}
	if dims == nil {
		for _, length := range a.lengths[:a.rank] {
			dims = append(dims, types.Dimension{Length: length, Lower: 1})
		}
	}
	if !slices.EqualFunc(dims, a.lengths[:a.rank], func(d types.Dimension, n int32) bool { return d.Length == n }) {
		return dst, a.malformed("Specified array dimensions do not match array contents.")
	}
	return appendArray(dst, dims, a.elements.Vector()), nil
}

func (a *arrayLiteral) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, a.text).WithDetail("%s", detail)
}

func (a *arrayLiteral) unexpected() error {
	if a.rest == "" {
		return a.malformed("Unexpected end of input.")
	}
	if strings.Contains("{}"+a.delimiter, a.rest[:1]) {
		return a.malformed(`Unexpected "` + a.rest[:1] + `" character.`)
	}
	return a.malformed("Incorrectly quoted array element.")
}

func (a *arrayLiteral) accept(token string) (found bool) {
	a.rest, found = strings.CutPrefix(strings.TrimLeft(a.rest, spaces), token)
	return found
}

func (a *arrayLiteral) bounds() (dims []types.Dimension, err error) {
	for a.accept("[") {
		inside, rest, closed := strings.Cut(a.rest, "]")
		first, last, ranged := strings.Cut(inside, ":")
		a.rest = rest
		if !ranged {
			first, last = "1", first
		}
		lower, lowerErr := strconv.ParseInt(first, 10, 64)
		upper, upperErr := strconv.ParseInt(last, 10, 64)
		switch {
		case !closed || lowerErr != nil || upperErr != nil:
			return nil, a.malformed(`"[" must introduce explicitly-specified array dimensions.`)
		case lower != int64(int32(lower)) || upper != int64(int32(upper)):
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "array bound is out of integer range")
		case upper < lower:
			return nil, sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		case upper == math.MaxInt32:
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "array upper bound is too large: %d", upper)
		}
		dims = append(dims, types.Dimension{Length: int32(min(upper-lower+1, math.MaxInt32)), Lower: int32(lower)})
	}
	_, err = CountElements(dims)
	return dims, err
}

// list reads what follows the opening brace of a list at the given depth.
func (a *arrayLiteral) list(depth int) error {
	if depth > types.MaxDimensions {
		return errTooManyDimensions
	}
	const ragged = "Multidimensional arrays must have sub-arrays with matching dimensions."
	var length int32
	for ; !a.accept("}"); length++ {
		var err error
		switch {
		case length > 0 && !a.accept(a.delimiter):
			return a.unexpected()
		case a.accept("{"):
			err = a.list(depth + 1)
		case a.rank != 0 && a.rank != depth:
			return a.malformed(ragged)
		default:
			a.rank, err = depth, a.element()
		}
		if err != nil {
			return err
		}
	}
	if length == 0 && a.rank == 0 {
		a.rank = depth
	}
	if known := a.lengths[depth-1]; depth > a.rank || known >= 0 && known != length {
		return a.malformed(ragged)
	}
	a.lengths[depth-1] = length
	return nil
}

func (a *arrayLiteral) element() error {
	quoted := a.accept(`"`)
	stops, literal, kept := `{}"`+a.delimiter, quoted, 0 // kept leaves out trailing spaces
	if quoted {
		stops = `"`
	}
	a.unquoted = a.unquoted[:0]
	for a.rest != "" && strings.IndexByte(stops, a.rest[0]) < 0 {
		escaped := a.rest[0] == '\\' && len(a.rest) > 1
		if escaped {
			a.rest, literal = a.rest[1:], true
		}
		a.unquoted = append(a.unquoted, a.rest[0])
		if quoted || escaped || !isSpace(a.rest[0]) {
			kept = len(a.unquoted)
		}
		a.rest = a.rest[1:]
	}
	closed := !quoted && kept > 0 || quoted && a.accept(`"`)
	a.rest = strings.TrimLeft(a.rest, spaces)
	if !closed || a.rest == "" || a.rest[0] != a.delimiter[0] && a.rest[0] != '}' {
		return a.unexpected()
	}
	text := string(a.unquoted[:kept])
	if !literal && strings.EqualFold(text, "null") {
		a.elements.AppendNull()
		return nil
	}
	return a.parser.Parse(text, a.elements)
}
