// Package text declares the functions of strings and byte strings, under the rules
// of the C.UTF-8 locale. Positions and lengths count characters in text and bytes in bytea.
package text

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	text  = types.Text
	bytea = types.Bytea
	int4  = types.Int4
)

func init() {
	for _, t := range []types.Type{text, bytea} {
		function.Declare("||", t, function.Stateless(concatenate), t, t).Fails(function.NeverFails).Takes(function.InPlace)
		function.Declare("octet_length", int4, function.Pure1(octets), t).Fails(function.NeverFails).Takes(function.InPlace)
		function.Declare("bit_length", int4, function.Pure1(func(s string) int32 { return 8 * octets(s) }), t)
	}
	function.Declare("length", int4, function.Pure1(octets), bytea).Fails(function.NeverFails).Takes(function.InPlace)
	function.Declare("octet_length", int4, function.Pure1(octets), types.Char).Fails(function.NeverFails)
	for _, name := range []string{"length", "char_length", "character_length"} {
		function.Declare(name, int4, function.Stateless(lengths), text).Fails(function.NeverFails).Takes(function.InPlace)
		function.Declare(name, int4, function.Pure1(func(s string) int32 { return length(strings.TrimRight(s, " ")) }), types.Char).Fails(function.NeverFails)
	}
	declareRecasing("lower", recase(unicode.ToLower), recase(lowerASCII))
	declareRecasing("upper", recase(unicode.ToUpper), recase(upperASCII))
	declareRecasing("initcap", initcap(unicode.MaxRune), initcap(unicode.MaxASCII))
	function.Declare("reverse", text, function.EachRow(reverse), text).Fails(function.NeverFails).Takes(function.InPlace)
	function.Declare("repeat", text, function.EachRow(repeat), text, int4).Takes(function.InPlace)
	function.Declare("replace", text, function.Try3(replace), text, text, text).Fails(function.NeverFails).Takes(1)
	function.Declare("translate", text, function.EachRow((*translator).translate), text, text, text).Takes(3, 16)
	function.Declare("chr", text, function.Try1(chr), int4)
	function.Declare("ascii", int4, function.Pure1(firstCodePoint), text)
	function.Declare("starts_with", types.Bool, function.Pure2(strings.HasPrefix), text, text).Fails(function.Leakproof)
	function.Declare("^@", types.Bool, function.Pure2(strings.HasPrefix), text, text).Fails(function.Leakproof)
}

func octets(s string) int32 { return int32(len(s)) }
func length(s string) int32 { return int32(utf8.RuneCountInString(s)) }

// contents returns the bytes of v's rows if they lie together, and otherwise reports false.
func contents(v *vector.Vector) ([]byte, bool) {
	if v.Codes != nil {
		return nil, false
	}
	return v.Data[v.Offsets[0]:v.Offsets[v.Len]], true
}

func isASCII(data []byte) bool {
	const highBits = 0x8080808080808080
	var seen uint64
	for ; len(data) >= 8; data = data[8:] {
		seen |= binary.LittleEndian.Uint64(data)
	}
	for _, c := range data {
		seen |= uint64(c)
	}
	return seen&highBits == 0
}

func lengths(call *function.Call) error {
	v, out := call.Args[0], vector.Extend[int32](call.Out, call.Len)
	if data, together := contents(v); together && isASCII(data) {
		for row := range out {
			out[row] = int32(v.Offsets[row+1] - v.Offsets[row])
		}
		return nil
	}
	for row := range out {
		out[row] = length(v.String(row))
	}
	return nil
}

func concatenate(call *function.Call) error {
	for row := range call.Len {
		a, b := call.Args[0].String(row), call.Args[1].String(row)
		const longValue = 4 << 10 // shorter ones are not worth the checks
		if size := len(a) + len(b); size > longValue {
			if err := cmp.Or(call.Env.Poll(), function.CheckLength(size)); err != nil {
				return err
			}
		}
		joined := call.Out.ExtendString(len(a) + len(b))
		copy(joined[copy(joined, a):], b)
	}
	return nil
}

func recase(convert func(rune) rune) function.Kernel {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(convert(rune(c)))
	}
	return function.EachRow(func(scratch *[]byte, call *function.Call, row int) error {
		s := call.Args[0].String(row)
		out, seen := vector.Sized(*scratch, len(s)), byte(0)
		for i := range out {
			out[i], seen = ascii[s[i]%utf8.RuneSelf], seen|s[i]
		}
		if seen >= utf8.RuneSelf {
			out = out[:0]
			for _, r := range s {
				out = utf8.AppendRune(out, convert(r))
			}
		}
		*scratch = out
		call.Out.AppendBytes(out)
		return nil
	})
}

func upperASCII(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToUpper(r)
	}
	return r
}

// initcap takes no character beyond last for a letter or a digit.
func initcap(last rune) function.Kernel {
	return function.Pure1(func(s string) string {
		inWord := false
		return strings.Map(func(r rune) rune {
			switch {
			case r > last:
			case inWord:
				r = unicode.ToLower(r)
			default:
				r = unicode.ToUpper(r)
			}
			inWord = r <= last && (unicode.IsLetter(r) || unicode.IsDigit(r))
			return r
		}, s)
	})
}

func reverse(_ *struct{}, call *function.Call, row int) error {
	s := call.Args[0].String(row)
	out := call.Out.ExtendString(len(s))
	for at := 0; at < len(s); {
		if c := s[at]; c < utf8.RuneSelf {
			at++
			out[len(s)-at] = c
			continue
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		at += copy(out[len(s)-at-size:], s[at:at+size])
	}
	return nil
}

func repeat(_ *struct{}, call *function.Call, row int) error {
	s, count := call.Args[0].String(row), max(int(vector.Values[int32](call.Args[1])[row]), 0)
	if err := function.CheckLength(len(s) * count); err != nil {
		return err
	}
	out := call.Out.ExtendString(len(s) * count)
	// A copy cannot be preempted, and a short source stays in the processor's cache.
	for done := copy(out, s); done < len(out); {
		done += copy(out[done:], out[:min(done, max(function.LongValue/len(s), 1)*len(s))])
	}
	return nil
}

func replace(s, from, to string) (string, error) {
	if from == "" {
		return s, nil
	}
	if len(s)*len(to) > function.LongValue && len(to) > len(from) { // only then is it worth counting
		if err := function.CheckSize(len(s) + strings.Count(s, from)*(len(to)-len(from))); err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(s, from, to), nil
}

// translator keeps its tables while the characters to be translated stay the same.
type translator struct {
	from, to         string
	sources, targets []rune
	// places, unless the sources are few, has the first place of each.
	places map[rune]int
	ascii  *[utf8.RuneSelf]rune
	out    []byte
}

func (t *translator) translate(call *function.Call, row int) error {
	if from, to := call.Args[1].String(row), call.Args[2].String(row); from != t.from || to != t.to {
		t.from, t.to, t.sources, t.targets, t.ascii = strings.Clone(from), strings.Clone(to), []rune(from), []rune(to), nil
		t.places = placesOf(t.sources)
	} else if t.ascii == nil {
		t.ascii = new([utf8.RuneSelf]rune)
		for c := range t.ascii {
			t.ascii[c] = t.target(rune(c))
		}
	}
	out := t.out[:0]
	for _, r := range call.Args[0].String(row) {
		if r < utf8.RuneSelf && t.ascii != nil {
			r = t.ascii[r]
		} else {
			r = t.target(r)
		}
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
	}
	t.out = out
	call.Out.AppendBytes(out)
	return nil
}

// fewCharacters are searched faster than they are put in a map.
const fewCharacters = 64

func placesOf(characters []rune) map[rune]int {
	if len(characters) <= fewCharacters {
		return nil
	}
	places := map[rune]int{}
	for i, r := range slices.Backward(characters) {
		places[r] = i
	}
	return places
}

// target returns -1 for a character that is dropped.
func (t *translator) target(r rune) rune {
	i, found := t.places[r]
	if t.places == nil {
		i = slices.Index(t.sources, r)
		found = i >= 0
	}
	switch {
	case !found:
		return r
	case i < len(t.targets):
		return t.targets[i]
	}
	return -1
}

func chr(code int32) (string, error) {
	switch {
	case code < 0:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(code):
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return string(code), nil
}

func firstCodePoint(s string) int32 {
	for _, r := range s {
		return r
	}
	return 0
}

// declareRecasing declares a function that changes the case of letters, and its form for the collation "C".
func declareRecasing(name string, ofUnicode, ofASCII function.Kernel) {
	ascii := function.Declare(name+"_ascii", text, ofASCII, text).Fails(function.NeverFails)
	ascii.Internal = true
	function.Declare(name, text, ofUnicode, text).Fails(function.NeverFails).ASCIIOnly = ascii
}
