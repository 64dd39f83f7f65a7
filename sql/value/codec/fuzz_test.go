package codec

import (
	"encoding/hex"
	"testing"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Any input is refused as the user's fault, or gives a value that comes back from both of its forms.
func FuzzValues(f *testing.F) {
	for i, c := range cases {
		binary, _ := hex.DecodeString(c.binary)
		f.Add(uint16(i), false, c.input)
		f.Add(uint16(i), true, string(binary))
	}
	f.Fuzz(func(t *testing.T, like uint16, binary bool, input string) {
		c := cases[int(like)%len(cases)]
		if !binary && CheckEncoding(input) != nil {
			return
		}
		env, typ, parse := function.NewEnv(t.Context()), typeNamed(c.typ, c.mod), ParseValue
		if binary {
			parse = ParseBinaryValue
		}
		value, err := parse(env, typ, input)
		if sqlerr.Is(err, sqlerr.InternalError) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		text := FormatValue(env, typ, value)
		if again, err := ParseValue(env, typ, text); err != nil || FormatValue(env, typ, again) != text {
			t.Fatalf("%q as %s prints as %.200q, which gives %.200v, %v", input, typ, text, again, err)
		}
		sent := NewBinaryPrinter(env, typ).Append(nil, vector.FromValues(typ, value), 0)
		if again, err := ParseBinaryValue(env, typ, string(sent)); err != nil || FormatValue(env, typ, again) != text {
			t.Fatalf("%q as %s is sent as %.200x, which gives %.200v, %v", input, typ, sent, again, err)
		}
	})
}
