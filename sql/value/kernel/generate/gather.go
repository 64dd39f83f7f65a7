package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather checks the range of eight rows at once, and copies them as one if they are consecutive.
func (e element) gather(steps operand.Mem) {
	function(fmt.Sprintf("gather%dAVX2", 8*e.size), "func(dst, src []int%d, rows []int32) (done int)", 8*e.size)
	i := newCounter()
	dst, rows := i.element("dst", e.size), i.element("rows", 4)
	src, lastRow := asm.Load(asm.Param("src").Base(), asm.GP64()), asm.Load(asm.Param("src").Len(), asm.GP64())
	asm.DECQ(lastRow)
	last, ascending := spread(lastRow, 4), load(steps)
	source := func(n int) operand.Mem {
		row := asm.GP64()
		asm.MOVLQZX(rows.Offset(4*n), row)
		return operand.Mem{Base: src, Index: row, Scale: e.size}
	}
	i.loop("rows", 8, func() {
		eight, first := load(rows), asm.YMM()
		jumpUnlessEqual(apply(fixed(asm.VPMAXUD), eight, last), last, "done")
		asm.VPBROADCASTD(rows, first)
		jumpUnlessEqual(apply(fixed(asm.VPADDD), first, ascending), eight, "scattered")
		for offset, run := 0, source(0); offset < 8*int(e.size); offset += vectorBytes {
			asm.VMOVDQU(load(run.Offset(offset)), dst.Offset(offset))
		}
		asm.JMP(operand.LabelRef("next"))
		asm.Label("scattered")
		for n := range 8 {
			move, value := asm.MOVQ, reg.Register(asm.GP64())
			if e.size == 4 {
				move, value = asm.MOVL, asm.GP32()
			}
			move(source(n), value)
			move(value, dst.Offset(n*int(e.size)))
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
