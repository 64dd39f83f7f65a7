package regex

import "math/bits"

// places is a set of offsets on one side of an origin, added from the nearest to the furthest.
type places struct {
	origin, nearest, count int
	bits                   []uint64
}

func (p *places) reset(origin int) { *p = places{origin: origin, bits: p.bits[:0]} }

func (p *places) distance(offset int) uint { return uint(max(offset-p.origin, p.origin-offset)) }

// add adds the offsets from one to another, both included.
func (p *places) add(near, far int) {
	if p.count == 0 {
		p.nearest = near
	}
	from, to := p.distance(near), p.distance(far)+1
	p.count += int(to - from)
	for ; from < to; from += 64 - from%64 {
		for uint(len(p.bits)) <= from/64 {
			p.bits = append(p.bits, 0)
		}
		p.bits[from/64] |= (1<<(to-from) - 1) << (from % 64)
	}
}

func (p *places) has(offset int) bool {
	d := p.distance(offset)
	return d/64 < uint(len(p.bits)) && p.bits[d/64]&(1<<(d%64)) != 0
}

// first returns the first place that suits, or -1, trying the furthest first unless the shortest is wanted.
// The places must lie past the origin.
func (p *places) first(wanted traits, suits func(int) bool) int {
	for i := range p.bits {
		if wanted&shortest == 0 {
			i = len(p.bits) - 1 - i
		}
		for word := p.bits[i]; word != 0; {
			bit := bits.Len64(word) - 1
			if wanted&shortest != 0 {
				bit = bits.TrailingZeros64(word)
			}
			word &^= 1 << bit
			if suits(p.origin + 64*i + bit) {
				return p.origin + 64*i + bit
			}
		}
	}
	return -1
}
