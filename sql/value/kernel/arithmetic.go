package kernel

import "math/bits"

// Add sets out[i] to a[i]+b[i], and reports whether every sum fits.
func Add(a, b, out []int64) bool {
	a, b, n := a[:len(out)], b[:len(out)], inBlocks(len(out))
	return fastest.add(a[:n], b[:n], out[:n])|addGo(a[n:], b[n:], out[n:]) >= 0
}

// Subtract sets out[i] to a[i]-b[i], and reports whether every difference fits.
func Subtract(a, b, out []int64) bool {
	a, b, n := a[:len(out)], b[:len(out)], inBlocks(len(out))
	return fastest.subtract(a[:n], b[:n], out[:n])|subtractGo(a[n:], b[n:], out[n:]) >= 0
}

// Multiply sets out[i] to a[i]*b[i], and reports whether the widths of the
// operands prove that every product fits. They may fit even if it says no.
func Multiply(a, b, out []int64) bool {
	a, b, n := a[:len(out)], b[:len(out)], inBlocks(len(out))
	left, right := fastest.multiply(a[:n], b[:n], out[:n])
	lastLeft, lastRight := multiplyGo(a[n:], b[n:], out[n:])
	return width(left|lastLeft)+width(right|lastRight) < 63
}

// Affine sets out[i] to x[i]*factor+offset, and reports what Multiply does.
func Affine(x []int64, factor, offset int64, out []int64) bool {
	x, n := x[:len(out)], inBlocks(len(out))
	magnitudes := fastest.affine(x[:n], factor, offset, out[:n]) | affineGo(x[n:], factor, offset, out[n:])
	return max(width(magnitudes)+width(magnitude(factor)), width(magnitude(offset))) < 62
}

// Width returns the least w for which every value is in [-2^w, 2^w).
func Width(values []int64) int {
	n := inBlocks(len(values))
	return width(fastest.magnitudes(values[:n]) | magnitudesGo(values[n:]))
}

func width(magnitudes int64) int { return bits.Len64(uint64(magnitudes)) }

// magnitude clears the sign and its copies.
func magnitude(v int64) int64 { return v ^ v>>63 }

func addGo(a, b, out []int64) (overflow int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x + y
		overflow |= (x ^ (x + y)) & (y ^ (x + y))
	}
	return overflow
}

func subtractGo(a, b, out []int64) (overflow int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x - y
		overflow |= (x ^ y) & (x ^ (x - y))
	}
	return overflow
}

func multiplyGo(a, b, out []int64) (left, right int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		out[i] = x * y
		left |= magnitude(x)
		right |= magnitude(y)
	}
	return left, right
}

func affineGo(x []int64, factor, offset int64, out []int64) (magnitudes int64) {
	for i, v := range x[:len(out)] {
		out[i] = v*factor + offset
		magnitudes |= magnitude(v)
	}
	return magnitudes
}

func magnitudesGo(values []int64) (magnitudes int64) {
	for _, v := range values {
		magnitudes |= magnitude(v)
	}
	return magnitudes
}
