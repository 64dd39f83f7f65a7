package numformat

import (
	"context"
	"testing"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func TestNumberFormats(t *testing.T) {
	env := function.NewEnv(context.Background())
	for _, c := range []struct {
		name                      string
		arg                       types.Type
		value, numberFormat, want string
	}{
		{"to_char", types.Numeric, "-1234.567", "9G999D99PR", "<1,234.57>"},
		{"to_char", types.Numeric, "0.1", "FM9.99", ".1"},
		{"to_char", types.Numeric, "0.00012", "9.99EEEE", " 1.20e-04"},
		{"to_char", types.Numeric, "1e10", "RN", "integer out of range"},
		{"to_char", types.Int4, "1994", "FMrn", "mcmxciv"},
		{"to_char", types.Int4, "112", "999th", " 112th"},
		{"to_char", types.Int8, "1234", "990.0", " ###.#"},
		{"to_char", types.Float4, "1234.5678", "9999.9999", " 1234.57"},
		{"to_char", types.Int4, "1", "S9MI", `cannot use "S" and "MI" together`},
		{"to_number", types.Text, "12,454.8-", "99G999D9S", "-12454.8"},
		{"to_number", types.Text, "1.239", "9.99", "1.23"},
	} {
		f := function.Scalars.Must(c.name, c.arg, types.Text)
		value, err := codec.ParseValue(env, c.arg, c.value)
		if err != nil {
			t.Fatal(err)
		}
		args := []*vector.Vector{vector.FromValues(c.arg, value), vector.FromValues(types.Text, types.Value{Bytes: c.numberFormat})}
		call := &function.Call{Env: env, Len: 1, Args: args, Out: vector.NewBuilder(f.Result, nil)}
		var got string
		if err := f.New()(call); err != nil {
			got = err.Error()
		} else {
			got = codec.FormatValue(env, f.Result, call.Out.Vector().Value(0))
		}
		if got != c.want {
			t.Errorf("%s(%s, %q) = %q, want %q", c.name, c.value, c.numberFormat, got, c.want)
		}
	}
}
