package kernel

// Integer is the element types that are compared here.
type Integer interface{ int32 | int64 }

// comparisons is enough for every relation, given that operands can be exchanged and results negated.
type comparisons[T Integer] struct {
	outside        func(values []T, low, high T, flip uint8, out []bool)
	greater, equal func(a, b []T, flip uint8, out []bool)
}

func fastestFor[T Integer]() *comparisons[T] {
	if narrow, is := any(&fastest.int32s).(*comparisons[T]); is {
		return narrow
	}
	return any(&fastest.int64s).(*comparisons[T])
}

// Within sets out[i] to whether low <= values[i] <= high is as wanted.
func Within[T Integer](values []T, low, high T, wanted bool, out []bool) {
	values, n := values[:len(out)], inBlocks(len(out))
	fastestFor[T]().outside(values[:n], low, high, bit(wanted), out[:n])
	outsideGo(values[n:], low, high, bit(wanted), out[n:])
}

// Greater sets out[i] to whether a[i] > b[i] is as wanted.
func Greater[T Integer](a, b []T, wanted bool, out []bool) {
	a, b, n := a[:len(out)], b[:len(out)], inBlocks(len(out))
	fastestFor[T]().greater(a[:n], b[:n], bit(!wanted), out[:n])
	greaterGo(a[n:], b[n:], bit(!wanted), out[n:])
}

// Equal sets out[i] to whether a[i] == b[i] is as wanted.
func Equal[T Integer](a, b []T, wanted bool, out []bool) {
	a, b, n := a[:len(out)], b[:len(out)], inBlocks(len(out))
	fastestFor[T]().equal(a[:n], b[:n], bit(!wanted), out[:n])
	equalGo(a[n:], b[n:], bit(!wanted), out[n:])
}

func outsideGo[T Integer](values []T, low, high T, flip uint8, out []bool) {
	for i, v := range values[:len(out)] {
		out[i] = bit(v < low)|bit(v > high) != flip
	}
}

func greaterGo[T Integer](a, b []T, flip uint8, out []bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		out[i] = bit(x > b[i]) != flip
	}
}

func equalGo[T Integer](a, b []T, flip uint8, out []bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		out[i] = bit(x == b[i]) != flip
	}
}
