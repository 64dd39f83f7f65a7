package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// combine sets each mark of dst to what an instruction makes of src's and its own.
func combine(name string, op instruction) {
	function(name+"AVX2", "func(dst, src []bool)")
	i := newCounter()
	dst, src := i.element("dst", 1), i.element("src", 1)
	i.loop("dst", vectorBytes, func() { asm.VMOVDQU(apply(op, load(src), dst), dst) })
	finish()
}

func gatherBytes(steps operand.Mem) {
	function("gatherBytesAVX2", "func(dst, src []byte, rows []int32) (done int)")
	i := newCounter()
	dst := i.element("dst", 1)
	copyRun := func(first operand.Mem) {
		eight := asm.GP64()
		asm.MOVQ(first, eight)
		asm.MOVQ(eight, dst)
	}
	gatherLoop(i, asm.Load(asm.Param("src").Len(), asm.GP64()), 1, steps, copyRun, func(source operand.Mem, n int) {
		value := asm.GP32()
		asm.MOVBLZX(source, value)
		asm.MOVB(value.As8(), dst.Offset(n))
	})
}

// rows stores eight rows for every eight marks, the wanted ones first, and advances past those.
func rows() {
	function("rowsAVX2", "func(marks []bool, flip uint8, out []int32, places *[256]uint64) (found int)")
	i, found := newCounter(), newCounter()
	marks, out, places := i.element("marks", 1), found.element("out", 4), asm.Load(asm.Param("places"), asm.GP64())
	flip, first, eight := broadcast("flip", 1), zero(), constant(8, 4)
	i.loop("marks", vectorBytes, func() {
		wanted := asm.GP32()
		asm.VPMOVMSKB(apply(fixed(asm.VPSLLW), apply(asm.VPXOR, flip, marks), operand.U8(7)), wanted)
		for range vectorBytes / 8 {
			mask, list := asm.GP64(), asm.YMM()
			asm.MOVBQZX(wanted.As8(), mask)
			asm.VPMOVZXBD(operand.Mem{Base: places, Index: mask, Scale: 8}, list)
			asm.VMOVDQU(apply(fixed(asm.VPADDD), list, first), out)
			asm.POPCNTQ(mask, mask)
			asm.ADDQ(mask, found.index)
			asm.VPADDD(eight, first, first)
			asm.SHRL(operand.U8(8), wanted)
		}
	})
	asm.Store(found.index, asm.Return("found"))
	finish()
}

func matchBytes() {
	function("matchBytesAVX2", "func(text []byte, a, b byte, out []uint64)")
	i := newCounter()
	text, out := i.element("text", 1), operand.Mem{Base: asm.Load(asm.Param("out").Base(), asm.GP64())}
	a, b := broadcast("a", 1), broadcast("b", 1)
	i.loop("text", vectorBytes, func() {
		bytes, found := load(text), asm.GP32()
		asm.VPMOVMSKB(apply(asm.VPOR, apply(fixed(asm.VPCMPEQB), bytes, a), apply(fixed(asm.VPCMPEQB), bytes, b)), found)
		asm.MOVL(found, out)
		asm.ADDQ(operand.U8(vectorBytes/8), out.Base)
	})
	finish()
}

func findPair() {
	function("findPairAVX2", "func(heads, tails []byte, first, last, ignored uint8) (at int)")
	i := newCounter()
	heads, tails, found := i.element("heads", 1), i.element("tails", 1), asm.GP64()
	first, last, ignored := broadcast("first", 1), broadcast("last", 1), broadcast("ignored", 1)
	equal := func(text operand.Mem, wanted reg.VecVirtual) reg.VecVirtual {
		return apply(fixed(asm.VPCMPEQB), apply(asm.VPOR, ignored, text), wanted)
	}
	i.loop("heads", vectorBytes, func() {
		asm.VPMOVMSKB(apply(asm.VPAND, equal(heads, first), equal(tails, last)), found.As32())
		asm.TESTL(found.As32(), found.As32())
		asm.JNZ(operand.LabelRef("found"))
	})
	asm.JMP(operand.LabelRef("done"))
	asm.Label("found")
	asm.BSFL(found.As32(), found.As32())
	asm.ADDQ(found, i.index)
	asm.Label("done")
	asm.Store(i.index, asm.Return("at"))
	finish()
}
