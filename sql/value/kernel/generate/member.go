package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quadwords is the element that both probes work in, whatever the width of their keys.
var quadwords = element{size: 8}

func shiftedRight(v reg.VecVirtual, bits uint8) reg.VecVirtual {
	return apply(fixed(asm.VPSRLQ), v, operand.U8(bits))
}

func wordsAt(table reg.Register, places reg.VecVirtual) reg.VecVirtual {
	found, wanted := zero(), asm.YMM()
	asm.VPCMPEQD(found, found, wanted)
	asm.VPGATHERQQ(wanted, operand.Mem{Base: table, Index: places, Scale: 8}, found)
	return found
}

// inBitmap looks a key that is out of range up at bit 0, and then clears its answer.
func (e element) inBitmap(order operand.Mem) {
	function(fmt.Sprintf("inBitmap%dAVX2", 8*e.size), "func(bitmap []uint64, least, greatest int64, keys []int%d, flip uint8, out []bool)", 8*e.size)
	i := newCounter()
	keys, bitmap := i.element("keys", e.size), asm.Load(asm.Param("bitmap").Base(), asm.GP64())
	least, greatest, lowBits := broadcast("least", 8), broadcast("greatest", 8), constant(63, 8)
	quadwords.writeMarks(i, order, func(offset int) reg.VecVirtual {
		key := asm.YMM()
		if e.size == 4 {
			asm.VPMOVSXDQ(keys.Offset(offset/2), key)
		} else {
			asm.VMOVDQU(keys.Offset(offset), key)
		}
		outside := apply(asm.VPOR, apply(fixed(asm.VPCMPGTQ), least, key), apply(fixed(asm.VPCMPGTQ), key, greatest))
		bit := apply(asm.VPANDN, outside, apply(fixed(asm.VPSUBQ), key, least))
		word := apply(fixed(asm.VPSRLVQ), wordsAt(bitmap, shiftedRight(bit, 6)), apply(asm.VPAND, bit, lowBits))
		// Only the lowest bit may stay, since packing saturates.
		return apply(asm.VPANDN, outside, shiftedRight(apply(fixed(asm.VPSLLQ), word, operand.U8(63)), 63))
	})
}

func inBloom(order operand.Mem) {
	function("inBloomAVX2", "func(bloom, hashes []uint64, flip uint8, out []bool)")
	i := newCounter()
	hashes, bloom := i.element("hashes", 8), asm.Load(asm.Param("bloom").Base(), asm.GP64())
	lastWord := asm.Load(asm.Param("bloom").Len(), asm.GP64())
	asm.DECQ(lastWord)
	last, one, lowBits := spread(lastWord, 8), constant(1, 8), constant(63, 8)
	quadwords.writeMarks(i, order, func(offset int) reg.VecVirtual {
		hash := load(hashes.Offset(offset))
		word, all := wordsAt(bloom, apply(asm.VPAND, shiftedRight(hash, 40), last)), one
		for shift := uint8(16); shift < 40; shift += 6 {
			all = apply(asm.VPAND, all, apply(fixed(asm.VPSRLVQ), word, apply(asm.VPAND, shiftedRight(hash, shift), lowBits)))
		}
		return all
	})
}
