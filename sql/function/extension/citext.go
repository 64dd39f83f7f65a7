package extension

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/regex"
	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Caseless goes before the name of a function of text to name what takes its place for citext. That takes texts too.
const Caseless = "caseless "

func init() {
	const citext member = CIText
	citext.declare(Caseless+"strpos", types.Int4, function.Pure2(func(s, sought string) int32 {
		before, _, found := strings.Cut(strings.ToLower(s), strings.ToLower(sought))
		return int32((utf8.RuneCountInString(before) + 1) * vector.Bit(found))
	}), text, text)
	citext.declare(Caseless+"replace", text, withFlags(function.Scalars.Must("regexp_replace", text, text, text, text), "giq", 3), text, text, text)
	citext.declare(Caseless+"split_part", text, function.EachRow(splitCaseless), text, text, types.Int4)
	citext.declare(Caseless+"translate", text, function.Try3(translateCaseless), text, text, text).Takes(8)

	for name, fixed := range map[string]int{"regexp_match": 2, "regexp_split_to_array": 2, "regexp_replace": 3} {
		args := slices.Repeat([]types.Type{text}, fixed+1)
		f := function.Scalars.Must(name, args...)
		kernel := withFlags(f, "i", fixed)
		citext.declare(Caseless+name, f.Result, kernel, args...)
		citext.declare(Caseless+name, f.Result, kernel, args[:fixed]...)
	}
	for _, name := range []string{"regexp_matches", "regexp_split_to_table"} {
		f := function.Sets.Must(name, text, text, text)
		for _, args := range [][]types.Type{f.Args, f.Args[:2]} {
			signature := function.Signature{Name: Caseless + name, Args: args, Result: f.Result, Extension: CIText}
			function.Sets.Register(&function.Set{Signature: signature, New: func() function.Generator { return caselessSet{f.New()} }})
		}
	}
}

func withFlags(f *function.Scalar, flags string, fixed int) function.Kernel {
	return func() function.Body {
		body := f.New()
		return func(call *function.Call) error {
			return body(&function.Call{Env: call.Env, Len: call.Len, Args: prependFlags(call.Args, flags, fixed), Out: call.Out})
		}
	}
}

// prependFlags puts some before any that follow the fixed arguments. Those so have the last word.
func prependFlags(args []*vector.Vector, flags string, fixed int) []*vector.Vector {
	all := vector.NewBuilder(text, nil)
	for row := range args[0].Len {
		if len(args) > fixed {
			all.AppendString(flags + args[fixed].String(row))
		} else {
			all.AppendString(flags)
		}
	}
	return append(args[:fixed:fixed], all.Vector())
}

type caselessSet struct{ function.Generator }

func (s caselessSet) Start(env *function.Env, args []*vector.Vector, row int) error {
	one := make([]*vector.Vector, len(args))
	for i, arg := range args {
		one[i] = vector.FromValues(text, arg.Peek(row))
	}
	return s.Generator.Start(env, prependFlags(one, "i", 2), 0)
}

// splitter keeps the last separator compiled.
type splitter struct{ *regex.Matcher }

func splitCaseless(s *splitter, call *function.Call, row int) (err error) {
	const flags = "iq"
	whole, separator, n := call.Args[0].String(row), call.Args[1].String(row), int(call.Args[2].Integer(row))
	if !s.Is(separator, flags) {
		if s.Matcher, err = regex.Compile(separator, flags); err != nil {
			return err
		}
	}
	matches, err := s.FindAll(call.Env.Context, whole, 0, max(n, 0)+1)
	// An empty separator lies only between characters.
	matches = slices.DeleteFunc(matches, func(match []int) bool { return match[1] == 0 || match[0] == len(whole) })
	matches = slices.Concat([][]int{{0, 0}}, matches, [][]int{{len(whole), len(whole)}})
	if n >= 1 && n < len(matches) {
		call.Out.AppendString(whole[matches[n-1][1]:matches[n][0]])
	} else {
		call.Out.AppendNull()
	}
	return err
}

// translateCaseless translates the letters in lower case, and then the result's in upper case.
func translateCaseless(s, from, to string) (string, error) {
	targets := []rune(to)
	for _, recase := range []func(rune) rune{unicode.ToLower, unicode.ToUpper} {
		changes := map[rune]rune{}
		for i, r := range slices.Backward([]rune(from)) {
			changes[recase(r)] = -1
			if i < len(targets) {
				changes[recase(r)] = targets[i]
			}
		}
		s = strings.Map(func(r rune) rune { return cmp.Or(changes[r], r) }, s)
	}
	return s, nil
}
