package parquetfile

import "math/bits"

// packed is integers of one width, with the least significant bit first.
type packed struct {
	data      []byte
	width, at uint64
}

func (p *packed) next(s *source) uint64 {
	from, shift := p.at/8, p.at%8
	p.at += p.width
	if p.at > 8*uint64(len(p.data)) {
		s.fail(errShort)
		return 0
	}
	value := littleEndian(p.data[from:]) >> shift
	if shift+p.width > 64 {
		value |= uint64(p.data[from+8]) << (64 - shift)
	}
	return value & (1<<p.width - 1)
}

// runs decodes the hybrid of run lengths and bit-packing that levels, indexes and booleans have.
type runs struct {
	*source
	width uint64
	// left counts the values of this run. They are repeated unless isPacked.
	left, repeated uint64
	isPacked       bool
	packed         packed
}

func (r *runs) next() uint64 {
	for r.left == 0 {
		header := r.uvarint()
		if r.err != nil || header>>32 != 0 || r.width > 32 {
			r.failf("a run of %d values has %d bits in each", header>>1, r.width)
			return 0
		}
		r.left, r.isPacked = header>>1, header&1 == 1
		if r.isPacked {
			r.left, r.packed = 8*r.left, packed{data: r.takeUpTo(r.left * r.width), width: r.width}
		} else {
			r.repeated = r.number((r.width + 7) / 8)
		}
	}
	r.left--
	if r.isPacked {
		return r.packed.next(r.source)
	}
	return r.repeated
}

// mostSignificantFirst decodes the deprecated BIT_PACKED levels.
func mostSignificantFirst(s *source, width, count uint64) func() uint64 {
	reversed := packed{width: width}
	for _, b := range s.take((count*width + 7) / 8) {
		reversed.data = append(reversed.data, bits.Reverse8(b))
	}
	return func() uint64 { return bits.Reverse64(reversed.next(s)) >> (64 - width) }
}

// deltas decodes DELTA_BINARY_PACKED. It works in 64 bits whatever the column's width,
// since DuckDB takes a 32-bit column's deltas so, and the caller cuts the values down.
type deltas struct {
	*source
	miniblocks, perMiniblock uint64
	// left counts all the values to come, and inMiniblock those that are in packed.
	left, inMiniblock uint64
	started           bool
	last, least       int64
	widths            []byte
	packed            packed
}

func newDeltas(s *source) *deltas {
	perBlock := s.uvarint()
	d := &deltas{source: s, miniblocks: s.uvarint(), left: s.uvarint(), last: s.zigzag()}
	if d.miniblocks > 0 {
		d.perMiniblock = perBlock / d.miniblocks
	}
	if d.perMiniblock == 0 || d.perMiniblock%8 != 0 || perBlock>>32 != 0 {
		s.failf("a block of %d deltas has %d miniblocks", perBlock, d.miniblocks)
	}
	return d
}

func (d *deltas) next() int64 {
	if d.left == 0 {
		d.fail(errShort)
		return 0
	}
	d.left--
	if !d.started {
		d.started = true
		return d.last
	}
	if d.inMiniblock == 0 {
		d.startMiniblock()
	}
	d.inMiniblock--
	d.last += d.least + int64(d.packed.next(d.source))
	return d.last
}

func (d *deltas) startMiniblock() {
	if len(d.widths) == 0 {
		d.least, d.widths = d.zigzag(), d.take(d.miniblocks)
	}
	if len(d.widths) == 0 || d.widths[0] > 64 {
		d.failf("a miniblock has deltas of more than 64 bits")
		return
	}
	width := uint64(d.widths[0])
	d.packed = packed{data: d.takeUpTo(d.perMiniblock * width / 8), width: width}
	d.widths, d.inMiniblock = d.widths[1:], d.perMiniblock
}

// takeLengths takes the deltas that come before some strings. Its failures are those of s.
func takeLengths(s *source) func() uint64 {
	lengths := newDeltas(&source{data: s.data})
	for skipped, passed := newDeltas(s), uint64(1); passed < skipped.left && s.err == nil; passed += skipped.perMiniblock {
		skipped.startMiniblock()
	}
	return func() uint64 {
		length := uint32(lengths.next())
		if lengths.err != nil {
			s.fail(lengths.err)
		}
		return uint64(length)
	}
}
