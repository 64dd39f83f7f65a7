package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (e element) gather(steps operand.Mem) {
	function(fmt.Sprintf("gather%dAVX2", 8*e.size), "func(dst, src []int%d, rows []int32) (done int)", 8*e.size)
	i := newCounter()
	dst := i.element("dst", e.size)
	copyRun := func(first operand.Mem) {
		for offset := 0; offset < 8*int(e.size); offset += vectorBytes {
			asm.VMOVDQU(load(first.Offset(offset)), dst.Offset(offset))
		}
	}
	gatherLoop(i, asm.Load(asm.Param("src").Len(), asm.GP64()), e.size, steps, copyRun, func(source operand.Mem, n int) {
		move, value := asm.MOVQ, reg.Register(asm.GP64())
		if e.size == 4 {
			move, value = asm.MOVL, asm.GP32()
		}
		move(source, value)
		move(value, dst.Offset(n*int(e.size)))
	})
}

// gatherLoop checks eight rows at once against the count of src's elements, and copies them as one if they are consecutive.
func gatherLoop(i counter, count reg.Register, size uint8, steps operand.Mem, copyRun func(first operand.Mem), copyOne func(source operand.Mem, n int)) {
	src, rows := asm.Load(asm.Param("src").Base(), asm.GP64()), i.element("rows", 4)
	asm.DECQ(count)
	last, ascending := spread(count, 4), load(steps)
	source := func(n int) operand.Mem {
		row := asm.GP64()
		asm.MOVLQZX(rows.Offset(4*n), row)
		return operand.Mem{Base: src, Index: row, Scale: size}
	}
	i.loop("rows", 8, func() {
		eight, first := load(rows), asm.YMM()
		jumpUnlessEqual(apply(fixed(asm.VPMAXUD), eight, last), last, "done")
		asm.VPBROADCASTD(rows, first)
		jumpUnlessEqual(apply(fixed(asm.VPADDD), first, ascending), eight, "scattered")
		copyRun(source(0))
		asm.JMP(operand.LabelRef("next"))
		asm.Label("scattered")
		for n := range 8 {
			copyOne(source(n), n)
		}
		asm.Label("next")
	})
	asm.Label("done")
	asm.Store(i.index, asm.Return("done"))
	finish()
}

func jumpUnlessEqual(a, b reg.VecVirtual, label string) {
	difference := apply(asm.VPXOR, a, b)
	asm.VPTEST(difference, difference)
	asm.JNE(operand.LabelRef(label))
}
