// Package money declares the arithmetic of the type money, which counts cents in 64 bits.
package money

import (
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

var (
	errRange          = sqlerr.New(sqlerr.NumericValueOutOfRange, "money out of range")
	errDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
)

func init() {
	money := types.Money
	function.Declare("+", money, function.Try2(Add), money, money)
	function.Declare("-", money, function.Try2(func(a, b int64) (int64, error) {
		return narrow(types.Int128From(a).Sub(types.Int128From(b)))
	}), money, money)
	function.Declare("/", types.Float8, function.Try2(func(a, b int64) (float64, error) {
		if b == 0 {
			return 0, errDivisionByZero
		}
		return float64(a) / float64(b), nil
	}), money, money)
	declareScaling(types.Int2, times[int32], over[int32])
	declareScaling(types.Int4, times[int32], over[int32])
	declareScaling(types.Int8, times[int64], over[int64])
	declareScaling(types.Float4, timesFloat, overFloat)
	declareScaling(types.Float8, timesFloat, overFloat)
	function.Declare("cashlarger", money, function.Pure2(func(a, b int64) int64 { return max(a, b) }), money, money).Fails(function.NeverFails)
	function.Declare("cashsmaller", money, function.Pure2(func(a, b int64) int64 { return min(a, b) }), money, money).Fails(function.NeverFails)
	function.Declare("cash_words", types.Text, function.Pure1(inWords), money).Fails(function.NeverFails)
}

func declareScaling[T int32 | int64 | float64](factor types.Type, multiply, divide func(int64, T) (int64, error)) {
	function.Declare("*", types.Money, function.Try2(multiply), types.Money, factor)
	function.Declare("*", types.Money, function.Try2(func(n T, cents int64) (int64, error) { return multiply(cents, n) }), factor, types.Money)
	function.Declare("/", types.Money, function.Try2(divide), types.Money, factor)
}

// Add returns the sum of two amounts.
func Add(a, b int64) (int64, error) { return narrow(types.Int128From(a).Add(types.Int128From(b))) }

func narrow(cents types.Int128) (int64, error) {
	if !cents.IsInt64() {
		return 0, errRange
	}
	return int64(cents.Lo), nil
}

func times[T int32 | int64](cents int64, n T) (int64, error) {
	return narrow(types.Mul64(cents, int64(n)))
}

func over[T int32 | int64](cents int64, n T) (int64, error) {
	switch n {
	case 0:
		return 0, errDivisionByZero
	case -1:
		return times(cents, n)
	}
	return cents / int64(n), nil
}

func timesFloat(cents int64, f float64) (int64, error) { return rounded(float64(cents) * f) }

func overFloat(cents int64, f float64) (int64, error) {
	if f == 0 {
		return 0, errDivisionByZero
	}
	return rounded(float64(cents) / f)
}

func rounded(cents float64) (int64, error) {
	if cents >= -1<<63 && cents < 1<<63 {
		return int64(math.RoundToEven(cents)), nil
	}
	return 0, errRange
}

var (
	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	tens = strings.Fields(`twenty thirty forty fifty sixty seventy eighty ninety`)
)

func inWords(cents int64) string {
	words, magnitude := "", uint64(cents)
	if cents < 0 {
		words, magnitude = "minus ", -magnitude
	}
	dollars, unit := magnitude/100, uint64(1e15)
	for _, name := range []string{" quadrillion ", " trillion ", " billion ", " million ", " thousand ", ""} {
		if group := dollars / unit % 1000; group > 0 || unit == 1 && dollars == 0 {
			words += belowThousand(group) + name
		}
		unit /= 1000
	}
	words += counted(" dollar", dollars) + " and " + belowThousand(magnitude%100) + counted(" cent", magnitude%100)
	return strings.ToUpper(words[:1]) + words[1:]
}

func counted(noun string, n uint64) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func belowThousand(n uint64) string {
	switch rest := n % 100; {
	case n < 20:
		return smallNumbers[n]
	case n < 100 && n%10 == 0:
		return tens[n/10-2]
	case n < 100:
		return tens[n/10-2] + " " + smallNumbers[n%10]
	case rest == 0:
		return smallNumbers[n/100] + " hundred"
	case rest < 20:
		return smallNumbers[n/100] + " hundred and " + belowThousand(rest)
	default:
		return smallNumbers[n/100] + " hundred " + belowThousand(rest)
	}
}
