package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// widening is the way from distances of one size to integers of another.
type widening struct {
	from, to uint8
	// extend widens a register's worth from memory, and load one.
	extend, load func(from, to operand.Op)
	add          instruction
}

func widenings() []widening {
	unary := func(op func(...operand.Op)) func(from, to operand.Op) {
		return func(from, to operand.Op) { op(from, to) }
	}
	doubleWords, quadWords := fixed(asm.VPADDD), fixed(asm.VPADDQ)
	return []widening{
		{1, 4, unary(asm.VPMOVZXBD), asm.MOVBQZX, doubleWords},
		{2, 4, unary(asm.VPMOVZXWD), asm.MOVWQZX, doubleWords},
		{1, 8, unary(asm.VPMOVZXBQ), asm.MOVBQZX, quadWords},
		{2, 8, unary(asm.VPMOVZXWQ), asm.MOVWQZX, quadWords},
		{4, 8, unary(asm.VPMOVZXDQ), asm.MOVLQZX, quadWords},
	}
}

func (w widening) function(name, parameters string) {
	function(fmt.Sprintf("%s%dTo%dAVX2", name, 8*w.from, 8*w.to), "func(dst []int%d, src []byte, base int64%s", 8*w.to, parameters)
}

// run widens some consecutive distances.
func (w widening) run(src, dst operand.Mem, bases reg.VecVirtual, count int) {
	for n := 0; n < count; n += vectorBytes / int(w.to) {
		values := asm.YMM()
		w.extend(src.Offset(n*int(w.from)), values)
		asm.VMOVDQU(apply(w.add, values, bases), dst.Offset(n*int(w.to)))
	}
}

// unpack asks for the distances well ahead. The next batch's then arrive while this one is being worked on.
func (w widening) unpack() {
	const step, ahead = 16, 1024
	w.function("unpack", ")")
	i := newCounter()
	dst, src, bases := i.element("dst", w.to), i.element("src", w.from), broadcast("base", w.to)
	i.loop("dst", step, func() {
		asm.PREFETCHT0(src.Offset(ahead))
		w.run(src, dst, bases, step)
	})
	finish()
}

func (w widening) gather(steps operand.Mem) {
	w.function("gather", ", rows []int32) (done int)")
	i := newCounter()
	dst, base, count := i.element("dst", w.to), asm.Load(asm.Param("base"), asm.GP64()), asm.Load(asm.Param("src").Len(), asm.GP64())
	asm.SHRQ(operand.U8(w.from/2), count)
	bases := spread(base, w.to)
	gatherLoop(i, count, w.from, steps, func(first operand.Mem) { w.run(first, dst, bases, 8) }, func(source operand.Mem, n int) {
		value := asm.GP64()
		w.load(source, value)
		asm.ADDQ(base, value)
		if w.to == 4 {
			asm.MOVL(value.As32(), dst.Offset(4*n))
		} else {
			asm.MOVQ(value, dst.Offset(8*n))
		}
	})
}
