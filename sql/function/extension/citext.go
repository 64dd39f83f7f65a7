package extension

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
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
	citext.declare(Caseless+"replace", text, function.EachRow(replaceCaseless), text, text, text)
	citext.declare(Caseless+"split_part", text, function.EachRow(splitCaseless), text, text, types.Int4)
	citext.declare(Caseless+"translate", text, function.Try3(translateCaseless), text, text, text)

	for name, fixed := range map[string]int{"regexp_match": 2, "regexp_split_to_array": 2, "regexp_replace": 3} {
		args := slices.Repeat([]types.Type{text}, fixed+1)
		f := function.Scalars.Must(name, args...)
		kernel := func() function.Body {
			body := f.New()
			return func(call *function.Call) error {
				return body(&function.Call{Env: call.Env, Len: call.Len, Args: ignoringCase(call.Args, fixed), Out: call.Out})
			}
		}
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

// ignoringCase puts an i before the flags, which follow the fixed arguments. A c among them still wins.
func ignoringCase(args []*vector.Vector, fixed int) []*vector.Vector {
	flags := vector.NewBuilder(text, nil)
	for row := range args[0].Len {
		if len(args) > fixed {
			flags.AppendString("i" + args[fixed].String(row))
		} else {
			flags.AppendString("i")
		}
	}
	return append(args[:fixed:fixed], flags.Vector())
}

type caselessSet struct{ function.Generator }

func (s caselessSet) Start(env *function.Env, args []*vector.Vector, row int) error {
	one := make([]*vector.Vector, len(args))
	for i, arg := range args {
		one[i] = vector.FromValues(text, arg.Peek(row))
	}
	return s.Generator.Start(env, ignoringCase(one, 2), 0)
}

// finder splits at a text in any case, and keeps the last one compiled.
type finder struct {
	sought  string
	pattern *regexp.Regexp
}

func (f *finder) split(call *function.Call, row int) (_ []string, err error) {
	s, sought := call.Args[0].String(row), call.Args[1].String(row)
	if f.pattern == nil || f.sought != sought {
		f.sought = strings.Clone(sought)
		if f.pattern, err = regexp.Compile("(?i)" + regexp.QuoteMeta(f.sought)); err != nil {
			return nil, sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %v", err)
		}
	}
	if err := function.CheckCount(len(s) / max(len(sought), 1)); err != nil {
		return nil, err
	}
	return f.pattern.Split(s, -1), nil
}

func replaceCaseless(f *finder, call *function.Call, row int) error {
	parts, err := f.split(call, row)
	replacement := call.Args[2].String(row)
	if f.sought == "" { // it is found at both ends too
		parts = slices.Concat([]string{""}, parts, []string{""})
	}
	if err := cmp.Or(err, function.CheckSize(len(parts)*len(replacement))); err != nil {
		return err
	}
	call.Out.AppendString(strings.Join(parts, replacement))
	return nil
}

func splitCaseless(f *finder, call *function.Call, row int) error {
	parts, err := f.split(call, row)
	if n := int(call.Args[2].Integer(row)); n >= 1 && n <= len(parts) {
		call.Out.AppendString(parts[n-1])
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
