package lock

import (
	"slices"
	"sort"
)

// MaxSpans is the most that a Builder puts in a set.
const MaxSpans = 1 << 17

// Span is the numbers from First to Last.
type Span struct{ First, Last uint64 }

// Set is spans in order, of which none overlap. The nil Set has every number.
type Set []Span

// One returns the set of one number.
func One(number uint64) Set { return Set{{number, number}} }

// meets reports whether a set that is not nil has some of a span.
func (s Set) meets(span Span) bool {
	at := sort.Search(len(s), func(i int) bool { return s[i].Last >= span.First })
	return at < len(s) && s[at].First <= span.Last
}

func (s Set) overlaps(other Set) bool {
	if s == nil || other == nil {
		return true
	} else if len(s) > len(other) {
		s, other = other, s
	}
	return slices.ContainsFunc(s, other.meets)
}

// Builder makes a set of numbers that are added in order. Beyond MaxSpans it fills the narrowest gaps between them.
type Builder struct {
	set Set
	// filled is the widest gap that is no longer kept.
	filled uint64
}

// Add takes a span that starts no earlier than any before it.
func (b *Builder) Add(span Span) {
	b.append(span)
	for len(b.set) > MaxSpans {
		finer := b.set
		b.set, b.filled = finer[:0], 2*b.filled+1
		for _, span := range finer {
			b.append(span)
		}
	}
}

func (b *Builder) append(span Span) {
	if n := len(b.set) - 1; n >= 0 && (span.First <= b.set[n].Last || span.First-b.set[n].Last-1 <= b.filled) {
		b.set[n].Last = max(b.set[n].Last, span.Last)
	} else {
		b.set = append(b.set, span)
	}
}

// Set returns what has been added, and whether it has nothing else. If that was nothing it is nil, and no set to lock.
func (b *Builder) Set() (_ Set, exact bool) { return b.set, b.filled == 0 }
