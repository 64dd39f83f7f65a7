package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// element is an integer type, and the instructions that compare it.
type element struct {
	size           uint8
	greater, equal instruction
}

func (e element) outside(order operand.Mem) {
	function(fmt.Sprintf("outside%dAVX2", 8*e.size), "func(values []int%d, low, high int%[1]d, flip uint8, out []bool)", 8*e.size)
	i := newCounter()
	values, low, high := i.element("values", e.size), broadcast("low", e.size), broadcast("high", e.size)
	e.writeMarks(i, order, func(offset int) reg.VecVirtual {
		v := load(values.Offset(offset))
		return apply(asm.VPOR, apply(e.greater, low, v), apply(e.greater, v, high))
	})
}

func (e element) pairwise(name string, compare instruction, order operand.Mem) {
	function(fmt.Sprintf("%s%dAVX2", name, 8*e.size), "func(a, b []int%d, flip uint8, out []bool)", 8*e.size)
	i := newCounter()
	a, b := i.element("a", e.size), i.element("b", e.size)
	e.writeMarks(i, order, func(offset int) reg.VecVirtual { return apply(compare, load(a.Offset(offset)), b.Offset(offset)) })
}

// packingOrder undoes the interleaving that comes of packing within each half of a register.
func packingOrder() operand.Mem { return words("packingOrder", 0, 4, 1, 5, 2, 6, 3, 7) }

// These choose the halves of two registers' quadwords, and then put what was chosen in order.
const evenWords, oddWords, middleSwapped = 0b10_00_10_00, 0b11_01_11_01, 0b11_01_10_00

// writeMarks emits the loop that packs the lane masks given by test into 32 bools at a time.
func (e element) writeMarks(i counter, packing operand.Mem, test func(offset int) reg.VecVirtual) {
	eight := func(n int) reg.VecVirtual {
		if e.size == 4 {
			return test(n * vectorBytes)
		}
		first, second := test(2*n*vectorBytes), test((2*n+1)*vectorBytes)
		asm.VSHUFPS(operand.U8(evenWords), second, first, first)
		asm.VPERMQ(operand.U8(middleSwapped), first, first)
		return first
	}
	sixteen := func(n int) reg.VecVirtual { return apply(fixed(asm.VPACKSSDW), eight(2*n), eight(2*n+1)) }
	out, order, ones, flip := i.element("out", 1), load(packing), constant(1, 1), broadcast("flip", 1)
	i.loop("out", vectorBytes, func() {
		masks := apply(fixed(asm.VPERMD), order, apply(fixed(asm.VPACKSSWB), sixteen(0), sixteen(1)))
		asm.VMOVDQU(apply(asm.VPXOR, apply(asm.VPAND, masks, ones), flip), out)
	})
	finish()
}
