package text

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	printing := func(name string, body func(*printed, int) error, args ...types.Type) *function.Scalar {
		f := function.Declare(name, text, printer(body, args[0] == text), args...)
		f.Variadic, f.CalledOnNull, f.Volatility = args[len(args)-1] == types.Any, true, function.Stable
		return f
	}
	printing("concat", func(p *printed, row int) error { return p.join(row, 0, "") }, types.Any).Fails(function.NeverFails)
	printing("concat_ws", func(p *printed, row int) error { return p.join(row, 1, p.Args[0].String(row)) }, text, types.Any).Fails(function.NeverFails)
	printing("format", (*printed).format, text)
	printing("format", (*printed).format, text, types.Any)
}

// printed is a call whose result is put together from its arguments' text.
type printed struct {
	*function.Call
	printers []*codec.Printer
	result   []byte
}

func printer(body func(*printed, int) error, strictFirst bool) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		p := &printed{Call: call}
		for _, arg := range call.Args {
			p.printers = append(p.printers, codec.NewPrinter(call.Env, arg.Type))
		}
		for row := range call.Len {
			if err := call.Env.Poll(); err != nil {
				return err
			}
			p.result = p.result[:0]
			if strictFirst && call.Args[0].IsNull(row) {
				call.Out.AppendNull()
				continue
			}
			if err := body(p, row); err != nil {
				return err
			}
			call.Out.AppendBytes(p.result)
		}
		return nil
	})
}

func (p *printed) join(row, from int, separator string) error {
	before := ""
	for i := from; i < len(p.Args); i++ {
		if !p.Args[i].IsNull(row) {
			p.result, before = p.printers[i].Append(append(memory.Grow(p.result, len(before)), before...), p.Args[i], row), separator
		}
		if err := function.CheckLength(len(p.result)); err != nil {
			return err
		}
	}
	return nil
}

// specifier is what follows a percent sign: position, flags, width or its position, and type.
var specifier = regexp.MustCompile(`^(?s)(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?(.?)`)

func (p *printed) format(row int) error {
	next := 1
	for rest := p.Args[0].String(row); ; {
		literal, after, found := strings.Cut(rest, "%")
		p.result = append(p.result, literal...)
		if err := cmp.Or(p.Env.Poll(), function.CheckLength(len(p.result))); err != nil || !found {
			return err
		}
		if strings.HasPrefix(after, "%") {
			p.result, rest = append(p.result, '%'), after[1:]
			continue
		}
		if strings.HasPrefix(after, "s") && next < len(p.Args) {
			if !p.Args[next].IsNull(row) {
				p.result = p.printers[next].Append(p.result, p.Args[next], row)
			}
			next, rest = next+1, after[1:]
			continue
		}
		spec := specifier.FindStringSubmatch(after)
		if err := p.convert(spec, &next, row); err != nil {
			return err
		}
		rest = after[len(spec[0]):]
	}
}

func (p *printed) convert(spec []string, next *int, row int) error {
	position, leftward, width, star, widthPosition, verb := spec[1], spec[2] != "", spec[3], spec[4] != "", spec[5], spec[6]
	const hint = `For a single "%%" use "%%%%".`
	switch {
	case verb == "":
		return sqlerr.New(sqlerr.InvalidParameterValue, "unterminated format() type specifier").WithHint(hint)
	case !strings.Contains("sIL", verb):
		return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized format() type specifier "%s"`, verb).WithHint(hint)
	case star:
		given, err := p.argument(widthPosition, next, row)
		width = given.Bytes
		if err != nil {
			return err
		}
	}
	columns, err := codec.ParseValue(p.Env, int4, cmp.Or(width, "0"))
	if err != nil {
		return err
	}
	value, err := p.argument(position, next, row)
	switch {
	case err != nil:
		return err
	case columns.Int == math.MinInt32:
		return errNumberRange
	case verb == "I" && value.Null:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case verb == "I":
		value.Bytes = QuoteIdentifier(value.Bytes)
	case verb == "L" && value.Null:
		value.Bytes = "NULL"
	case verb == "L":
		value.Bytes = QuoteLiteral(value.Bytes)
	}
	padded, err := pad(value.Bytes, max(int32(columns.Int), -int32(columns.Int), length(value.Bytes)), " ", !leftward && columns.Int > 0)
	p.result = append(memory.Grow(p.result, len(padded)), padded...)
	return err
}

var errNumberRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")

// argument returns the text of the argument at a written position, or else of the next.
func (p *printed) argument(position string, next *int, row int) (types.Value, error) {
	if position != "" {
		n, err := strconv.ParseInt(position, 10, 32)
		*next = int(n)
		if err != nil {
			return types.Null, errNumberRange
		}
	}
	i := *next
	*next++
	switch {
	case i == 0:
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	case i >= len(p.Args):
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()")
	case p.Args[i].IsNull(row):
		return types.Null, nil
	}
	return types.Value{Bytes: string(p.printers[i].Append(nil, p.Args[i], row))}, nil
}
