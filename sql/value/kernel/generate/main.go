// Command generate writes the assembly of package kernel. Each function does what
// its Go twin of the same name does, for a length that is a multiple of 32.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	sum("add", false)
	sum("subtract", true)
	multiply()
	affine()
	magnitudes()
	order, steps := packingOrder(), words("steps", 0, 1, 2, 3, 4, 5, 6, 7)
	for _, e := range []element{
		{4, fixed(asm.VPCMPGTD), fixed(asm.VPCMPEQD)},
		{8, fixed(asm.VPCMPGTQ), fixed(asm.VPCMPEQQ)},
	} {
		e.outside(order)
		e.pairwise("greater", e.greater, order)
		e.pairwise("equal", e.equal, order)
		e.extremes()
		e.total()
		e.gather(steps)
		e.inBitmap("inBitmap", false, order)
		e.inBitmap("nearInBitmap", true, order)
	}
	for _, w := range widenings() {
		w.unpack()
		w.gather(steps)
	}
	inBloom(order)
	combine("and", asm.VPAND)
	combine("andNot", asm.VPANDN)
	combine("or", asm.VPOR)
	gatherBytes(steps)
	rows()
	matchBytes()
	findPair()
	asm.Generate()
}

const vectorBytes = 32

// instruction has two sources and a destination.
type instruction = func(a, b, dst operand.Op)

func function(name, signature string, args ...any) {
	asm.TEXT(name, asm.NOSPLIT, fmt.Sprintf(signature, args...))
	asm.Pragma("noescape")
}

func finish() {
	asm.VZEROUPPER()
	asm.RET()
}

// counter is the index of a loop over slice parameters.
type counter struct{ index reg.Register }

func newCounter() counter {
	index := asm.GP64()
	asm.XORQ(index, index)
	return counter{index}
}

// element addresses the current element of a slice parameter.
func (c counter) element(param string, size uint8) operand.Mem {
	return operand.Mem{Base: asm.Load(asm.Param(param).Base(), asm.GP64()), Index: c.index, Scale: size}
}

// loop emits body, to be run for every step elements of a slice parameter.
func (c counter) loop(param string, step int, body func()) {
	length := asm.Load(asm.Param(param).Len(), asm.GP64())
	asm.JMP(operand.LabelRef("check"))
	asm.Label("loop")
	body()
	asm.ADDQ(operand.U8(step), c.index)
	asm.Label("check")
	asm.CMPQ(c.index, length)
	asm.JLT(operand.LabelRef("loop"))
}

// apply returns a new register that holds what the instruction makes of a and b, in Intel's order.
func apply(op instruction, a, b operand.Op) reg.VecVirtual {
	result := asm.YMM()
	op(b, a, result)
	return result
}

// fixed adapts the instructions that avo declares with any number of operands.
func fixed(op func(...operand.Op)) instruction { return func(a, b, dst operand.Op) { op(a, b, dst) } }

func load(from operand.Mem) reg.VecVirtual {
	v := asm.YMM()
	asm.VMOVDQU(from, v)
	return v
}

func zero() reg.VecVirtual {
	v := asm.YMM()
	asm.VPXOR(v, v, v)
	return v
}

// broadcast fills a register with a parameter of size bytes.
func broadcast(param string, size uint8) reg.VecVirtual {
	scalar := asm.GP64()
	asm.Load(asm.Param(param), scalar)
	return spread(scalar, size)
}

func spread(scalar reg.Register, size uint8) reg.VecVirtual {
	v := asm.YMM()
	asm.VMOVQ(scalar, v.AsX())
	map[uint8]func(...operand.Op){1: asm.VPBROADCASTB, 4: asm.VPBROADCASTD, 8: asm.VPBROADCASTQ}[size](v.AsX(), v)
	return v
}

func constant(value uint32, size uint8) reg.VecVirtual {
	scalar := asm.GP64()
	asm.MOVQ(operand.U32(value), scalar)
	return spread(scalar, size)
}

// words declares constant data.
func words(name string, values ...uint32) operand.Mem {
	data := asm.GLOBL(name, asm.RODATA|asm.NOPTR)
	for i, value := range values {
		asm.DATA(4*i, operand.U32(value))
	}
	return data
}
