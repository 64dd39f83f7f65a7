package kernel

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
