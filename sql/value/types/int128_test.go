package types

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestInt128AgreesWithDecimal(t *testing.T) {
	values := rapid.Custom(func(t *rapid.T) Int128 {
		wide := Int128{rapid.Uint64().Draw(t, "low"), rapid.Int64().Draw(t, "high")*-0x61c8864680b583eb | 1}.Big()
		value, _ := Int128FromBig(wide.Rsh(wide, rapid.UintRange(0, 126).Draw(t, "shift")))
		return value
	}).Filter(func(v Int128) bool { return v.Sign() != 0 })
	rapid.Check(t, func(t *rapid.T) {
		for _, b := range rapid.SliceOfN(values, 20, 20).Draw(t, "divisors") {
			a := values.Draw(t, "dividend")
			for rounding := range Ceiling + 1 {
				if got, want := a.Quo(b, rounding).Big(), (Decimal{Coef: a.Big()}).Quo(Decimal{Coef: b.Big()}, 0, rounding).Coef; got.Cmp(want) != 0 {
					t.Fatalf("%v / %v is %v, want %v", a.Big(), b.Big(), got, want)
				}
			}
			if want := len(new(big.Int).Abs(a.Big()).String()) - 1; a.Exponent() != want || (Decimal{Coef: a.Big()}).Exponent() != want {
				t.Fatalf("the exponent of %v is not %d", a.Big(), want)
			}
		}
	})
}
