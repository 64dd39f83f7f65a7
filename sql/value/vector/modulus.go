package vector

import (
	"math"
	"math/bits"
)

// Modulus takes the remainders of many hashes by one divisor, without dividing.
type Modulus struct{ divisor, reciprocal uint64 }

// NewModulus returns the Modulus of a positive divisor.
func NewModulus(divisor int) Modulus {
	return Modulus{uint64(divisor), math.MaxUint64 / uint64(divisor)}
}

// Of returns hash mod the divisor.
func (m Modulus) Of(hash uint64) uint64 {
	quotient, _ := bits.Mul64(hash, m.reciprocal) // at most one too small
	rest := hash - quotient*m.divisor
	return min(rest, rest-m.divisor)
}
