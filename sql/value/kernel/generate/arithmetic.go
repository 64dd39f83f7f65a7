package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const int64Lanes = vectorBytes / 8

func sum(name string, subtract bool) {
	function(name+"AVX2", "func(a, b, out []int64) (overflow int64)")
	i := newCounter()
	a, b, out, overflow := i.element("a", 8), i.element("b", 8), i.element("out", 8), zero()
	i.loop("out", int64Lanes, func() {
		x, y := load(a), load(b)
		var result, other reg.VecVirtual
		if subtract {
			result, other = apply(fixed(asm.VPSUBQ), x, y), apply(asm.VPXOR, x, y)
		} else {
			result = apply(fixed(asm.VPADDQ), x, y)
			other = apply(asm.VPXOR, y, result)
		}
		asm.VMOVDQU(result, out)
		asm.VPOR(apply(asm.VPAND, apply(asm.VPXOR, x, result), other), overflow, overflow)
	})
	returnOr(overflow, "overflow")
	finish()
}

func multiply() {
	function("multiplyAVX2", "func(a, b, out []int64) (left, right int64)")
	i := newCounter()
	a, b, out := i.element("a", 8), i.element("b", 8), i.element("out", 8)
	left, right, zeros := zero(), zero(), zero()
	i.loop("out", int64Lanes, func() {
		x, y := load(a), load(b)
		asm.VMOVDQU(product(x, y, highHalves(y)), out)
		addMagnitude(x, zeros, left)
		addMagnitude(y, zeros, right)
	})
	returnOr(left, "left")
	returnOr(right, "right")
	finish()
}

func affine() {
	function("affineAVX2", "func(x []int64, factor, offset int64, out []int64) (magnitudes int64)")
	i := newCounter()
	values, out, seen, zeros := i.element("x", 8), i.element("out", 8), zero(), zero()
	factor, offset := broadcast("factor", 8), broadcast("offset", 8)
	factorHigh := highHalves(factor)
	i.loop("out", int64Lanes, func() {
		x := load(values)
		asm.VMOVDQU(apply(fixed(asm.VPADDQ), product(x, factor, factorHigh), offset), out)
		addMagnitude(x, zeros, seen)
	})
	returnOr(seen, "magnitudes")
	finish()
}

func magnitudes() {
	function("magnitudesAVX2", "func(values []int64) (magnitudes int64)")
	i := newCounter()
	values, even, odd, zeros := i.element("values", 8), zero(), zero(), zero()
	i.loop("values", 2*int64Lanes, func() {
		addMagnitude(load(values), zeros, even)
		addMagnitude(load(values.Offset(vectorBytes)), zeros, odd)
	})
	returnOr(apply(asm.VPOR, even, odd), "magnitudes")
	finish()
}

func highHalves(v reg.VecVirtual) reg.VecVirtual { return apply(fixed(asm.VPSRLQ), v, operand.U8(32)) }

// product multiplies in halves, since AVX2 has no 64-bit multiplication.
func product(x, y, yHigh reg.VecVirtual) reg.VecVirtual {
	times, plus := fixed(asm.VPMULUDQ), fixed(asm.VPADDQ)
	cross := apply(plus, apply(times, highHalves(x), y), apply(times, x, yHigh))
	return apply(plus, apply(times, x, y), apply(fixed(asm.VPSLLQ), cross, operand.U8(32)))
}

func addMagnitude(v, zeros, seen reg.VecVirtual) {
	asm.VPOR(apply(asm.VPXOR, v, apply(fixed(asm.VPCMPGTQ), zeros, v)), seen, seen)
}

// returnOr stores the OR of the lanes of v as a result.
func returnOr(v reg.VecVirtual, result string) {
	returnFolded(v, 8, result, func(a, b reg.VecVirtual) reg.VecVirtual { return apply(asm.VPOR, a, b) })
}
