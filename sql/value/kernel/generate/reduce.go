package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reduced is how many vectors are combined among themselves before the running result has to wait for them.
const reduced = 4

func (e element) extremes() {
	function(fmt.Sprintf("extremes%dAVX2", 8*e.size), "func(values []int%[1]d, another int%[1]d) (least, greatest int%[1]d)", 8*e.size)
	i := newCounter()
	values, least, greatest := i.element("values", e.size), broadcast("another", e.size), broadcast("another", e.size)
	i.loop("values", reduced*vectorBytes/int(e.size), func() {
		low, high := e.sort(load(values), load(values.Offset(vectorBytes)))
		otherLow, otherHigh := e.sort(load(values.Offset(2*vectorBytes)), load(values.Offset(3*vectorBytes)))
		asm.VMOVDQU(e.choose(false, least, e.choose(false, low, otherLow)), least)
		asm.VMOVDQU(e.choose(true, greatest, e.choose(true, high, otherHigh)), greatest)
	})
	returnFolded(least, e.size, "least", func(a, b reg.VecVirtual) reg.VecVirtual { return e.choose(false, a, b) })
	returnFolded(greatest, e.size, "greatest", func(a, b reg.VecVirtual) reg.VecVirtual { return e.choose(true, a, b) })
	finish()
}

func (e element) sort(a, b reg.VecVirtual) (low, high reg.VecVirtual) {
	return e.choose(false, a, b), e.choose(true, a, b)
}

// choose returns the greater or the lesser of each pair of lanes. AVX2 has instructions for that only up to 32 bits.
func (e element) choose(greater bool, a, b reg.VecVirtual) reg.VecVirtual {
	switch {
	case e.size == 4 && greater:
		return apply(fixed(asm.VPMAXSD), a, b)
	case e.size == 4:
		return apply(fixed(asm.VPMINSD), a, b)
	}
	takesB, chosen := apply(e.greater, a, b), asm.YMM()
	if greater {
		a, b = b, a
	}
	asm.VPBLENDVB(takesB, b, a, chosen)
	return chosen
}

func (e element) total() {
	function(fmt.Sprintf("total%dAVX2", 8*e.size), "func(values []int%d) (total int64)", 8*e.size)
	i := newCounter()
	values, sums, plus := i.element("values", e.size), zero(), fixed(asm.VPADDQ)
	widened := func(k int) reg.VecVirtual {
		from := values.Offset(k * int64Lanes * int(e.size))
		if e.size == 8 {
			return load(from)
		}
		v := asm.YMM()
		asm.VPMOVSXDQ(from, v)
		return v
	}
	i.loop("values", reduced*int64Lanes, func() {
		asm.VPADDQ(apply(plus, apply(plus, widened(0), widened(1)), apply(plus, widened(2), widened(3))), sums, sums)
	})
	returnFolded(sums, 8, "total", func(a, b reg.VecVirtual) reg.VecVirtual { return apply(plus, a, b) })
	finish()
}

// returnFolded combines the lanes of v, which have size bytes each, and stores that as a result.
func returnFolded(v reg.VecVirtual, size uint8, result string, combine func(a, b reg.VecVirtual) reg.VecVirtual) {
	const exchangeHalves = 0b01_00_11_10
	v = combine(v, apply(fixed(asm.VPERMQ), v, operand.U8(exchangeHalves)))
	for width := uint8(8); width >= size; width /= 2 {
		v = combine(v, apply(asm.VPSRLDQ, v, operand.U8(width)))
	}
	scalar := asm.GP64()
	asm.VMOVQ(v.AsX(), scalar)
	if size == 4 {
		asm.Store(scalar.As32(), asm.Return(result))
	} else {
		asm.Store(scalar, asm.Return(result))
	}
}
