// Package regex declares the operators and functions of regular expressions, and SIMILAR TO.
package regex

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	text      = types.Text
	textArray = types.ArrayOf(types.Text)
)

// search is one row of a call. Its first two arguments are the subject and the pattern.
type search struct {
	*regex.Matcher
	ctx                  context.Context
	subject, replacement string
	start, occurrence    int // from 1; an occurrence of 0 is all, and -1 not given
	end, group           int
	// sameForAll says that the rows of the batch differ only in their subjects.
	sameForAll bool
}

// A layout has a letter for each further argument: Replacement, Start, occurrence (N), End option, Flags and Group.
type layout string

func (l layout) args(subject types.Type) []types.Type {
	args := []types.Type{subject, text}
	for _, letter := range l {
		if letter == 'R' || letter == 'F' {
			args = append(args, text)
		} else {
			args = append(args, types.Int4)
		}
	}
	return args
}

// load reads a row's arguments, keeping the compiled pattern if it can.
func (s *search) load(env *function.Env, name string, l layout, args []*vector.Vector, row int) (err error) {
	*s = search{Matcher: s.Matcher, ctx: env.Context, subject: args[0].String(row), start: 1, occurrence: -1}
	s.sameForAll = !slices.ContainsFunc(args[1:], func(arg *vector.Vector) bool { return !arg.Constant })
	flags, replacing := "", strings.HasPrefix(string(l), "R")
	if name == "~*" {
		flags = "i"
	}
	for i, letter := range l {
		value := args[2+i].Peek(row)
		number := func(field *int, parameter string, least, most int64) {
			*field = int(value.Int)
			if err == nil && (value.Int < least || value.Int > most) {
				err = sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, parameter, value.Int)
			}
		}
		switch letter {
		case 'R':
			s.replacement = value.Bytes
		case 'F':
			flags = value.Bytes
		case 'S':
			number(&s.start, "start", 1, math.MaxInt32)
		case 'N':
			number(&s.occurrence, "n", int64(vector.Bit(!replacing)), math.MaxInt32)
		case 'E':
			number(&s.end, "endoption", 0, 1)
		case 'G':
			number(&s.group, "subexpr", 0, math.MaxInt32)
		}
	}
	if err == nil && strings.Contains(flags, "g") && !replacing && name != "regexp_matches" {
		return sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, name)
	}
	if pattern := args[1].String(row); err == nil && !s.Is(pattern, flags) {
		compiled, err := regex.Compile(pattern, flags)
		if err != nil {
			return err
		}
		s.Matcher = compiled
	}
	return err
}

// declare registers an overload for each prefix of the layout that has at least so many letters.
func declare(name string, result, subject types.Type, full layout, required int, body func(*search) (types.Value, error)) {
	for count := required; count <= len(full); count++ {
		function.Declare(name, result, function.EachRow(func(s *search, call *function.Call, row int) error {
			if row > 0 && s.sameForAll {
				s.subject = call.Args[0].String(row)
			} else if err := s.load(call.Env, name, full[:count], call.Args, row); err != nil {
				return err
			}
			value, err := body(s)
			call.Out.AppendValue(value)
			return err
		}), full[:count].args(subject)...).Fails(function.AcceptsAnyFirst).Takes(1).TakesRegex = true
	}
}

func declareSet(name string, result types.Type, body func(*search) ([]types.Value, error)) {
	for _, l := range []layout{"", "F"} {
		function.DeclareSet(name, result, func() function.Generator {
			var s search
			return function.Listed(func(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
				if err := s.load(env, name, l, args, row); err != nil {
					return nil, err
				}
				return body(&s)
			})()
		}, l.args(text)...).TakesRegex = true
	}
}

func init() {
	for _, subject := range []types.Type{text, types.Char} {
		declare("~", types.Bool, subject, "", 0, (*search).test)
		declare("~*", types.Bool, subject, "", 0, (*search).test)
	}
	declare("regexp_like", types.Bool, text, "F", 0, (*search).test)
	declare("regexp_count", types.Int4, text, "SF", 0, func(s *search) (types.Value, error) {
		all, err := s.all(math.MaxInt)
		return types.Value{Int: int64(len(all))}, err
	})
	declare("regexp_instr", types.Int4, text, "SNEFG", 0, func(s *search) (types.Value, error) {
		span, err := s.chosen()
		if span == nil {
			return types.Value{}, err
		}
		return types.Value{Int: int64(utf8.RuneCountInString(s.subject[:span[s.end]])) + 1}, nil
	})
	declare("regexp_substr", text, text, "SNFG", 0, (*search).substring)
	declare("substring", text, text, "", 0, func(s *search) (types.Value, error) {
		s.group = 1
		return s.substring()
	})
	declare("regexp_replace", text, text, "RF", 1, (*search).replace)
	declare("regexp_replace", text, text, "RSNF", 2, (*search).replace)
	declare("regexp_match", textArray, text, "F", 0, func(s *search) (types.Value, error) {
		arrays, err := s.captures()
		return append(arrays, types.Null)[0], err
	})
	declare("regexp_split_to_array", textArray, text, "F", 0, func(s *search) (types.Value, error) {
		fields, err := s.split()
		return types.List(fields).Value(text), err
	})
	declareSet("regexp_matches", textArray, (*search).captures)
	declareSet("regexp_split_to_table", text, (*search).split)
}

func (s *search) test() (types.Value, error) {
	found, err := s.Matches(s.ctx, s.subject)
	return types.BoolValue(found), err
}

func (s *search) all(limit int) ([][]int, error) {
	from := 0
	for i := 1; i < s.start && from <= len(s.subject); i++ {
		_, size := utf8.DecodeRuneInString(s.subject[from:])
		from += max(size, 1)
	}
	return s.FindAll(s.ctx, s.subject, from, limit)
}

// chosen returns where the wanted group of the wanted occurrence lies, or nil.
// In a pattern without groups, the first is the whole.
func (s *search) chosen() ([]int, error) {
	n := max(s.occurrence, 1)
	all, err := s.all(n)
	if len(all) < n || s.group > max(s.Groups(), 1) {
		return nil, err
	}
	if span := all[n-1][2*min(s.group, s.Groups()):]; span[0] >= 0 {
		return span, nil
	}
	return nil, nil
}

func (s *search) piece(span []int) types.Value {
	if len(span) == 0 || span[0] < 0 {
		return types.Null
	}
	return types.Value{Bytes: s.subject[span[0]:span[1]]}
}

func (s *search) substring() (types.Value, error) {
	span, err := s.chosen()
	return s.piece(span), err
}

func (s *search) limit() int {
	if s.occurrence == 0 || s.occurrence < 0 && s.Global() {
		return math.MaxInt
	}
	return max(s.occurrence, 1)
}

func (s *search) captures() (arrays []types.Value, _ error) {
	all, err := s.all(s.limit())
	var meter memory.Meter
	for _, match := range all {
		var groups []types.Value
		for group := min(1, s.Groups()); group <= s.Groups(); group++ {
			groups = append(groups, s.piece(match[2*group:]))
		}
		array := types.List(groups).Value(text)
		arrays = append(arrays, array)
		if err := cmp.Or(s.ctx.Err(), meter.Add(function.ValueSize+len(array.Bytes))); err != nil {
			return nil, err
		}
	}
	return arrays, err
}

// split ignores an empty match at either end or just after another match.
func (s *search) split() ([]types.Value, error) {
	all, err := s.all(math.MaxInt)
	if err := cmp.Or(err, function.CheckCount(len(all))); err != nil {
		return nil, err
	}
	fields, done := make([]types.Value, 0, len(all)+1), 0
	for _, match := range all {
		if match[0] < len(s.subject) && match[1] > done {
			fields, done = append(fields, types.Value{Bytes: s.subject[done:match[0]]}), match[1]
		}
	}
	return append(fields, types.Value{Bytes: s.subject[done:]}), nil
}

func (s *search) replace() (types.Value, error) {
	all, err := s.all(s.limit())
	var out []byte
	done := 0
	for _, match := range all[min(max(s.occurrence-1, 0), len(all)):] {
		out, done = s.expand(append(memory.Grow(out, match[0]-done+len(s.replacement)), s.subject[done:match[0]]...), match), match[1]
		if err := cmp.Or(s.ctx.Err(), function.CheckLength(len(out))); err != nil {
			return types.Null, err
		}
	}
	out = append(memory.Grow(out, len(s.subject)-done), s.subject[done:]...)
	return types.Value{Bytes: unsafe.String(unsafe.SliceData(out), len(out))}, err
}

// expand appends the replacement, in which \1 to \9 are groups and \& the whole match.
func (s *search) expand(dst []byte, match []int) []byte {
	for rest := s.replacement; rest != ""; rest = rest[1:] {
		if rest[0] == '\\' && len(rest) > 1 {
			if group := strings.IndexByte("&123456789", rest[1]); group >= 0 {
				piece := s.piece(match[min(2*group, len(match)):]).Bytes
				dst, rest = append(memory.Grow(dst, len(piece)), piece...), rest[1:]
				continue
			}
			if rest[1] == '\\' {
				rest = rest[1:]
			}
		}
		dst = append(dst, rest[0])
	}
	return dst
}
