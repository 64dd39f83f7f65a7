package vector

import (
	"testing"

	"pgregory.net/rapid"
)

func TestModulusAgreesWithDivision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		divisor, small := rapid.IntMin(1).Draw(t, "divisor"), rapid.Uint64().Draw(t, "hash")
		for _, hash := range []uint64{small, ^small, small - small%uint64(divisor)} {
			if got, want := NewModulus(divisor).Of(hash), hash%uint64(divisor); got != want {
				t.Fatalf("%d mod %d is %d, not %d", hash, divisor, want, got)
			}
		}
	})
}
