package join

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A mark join that tests by keys is null for a row that has no equal, if some build row agrees with it in all the
// keys that both have. So the build rows are divided by where they have nulls, and indexed by what is left.

// nullPattern has a bit for each test key that is null. The last bit stands for all further keys, which bounds the indexes.
type nullPattern uint8

const patternBits = 4

func patternBit(testKey int) nullPattern { return 1 << min(testKey, patternBits-1) }

// nullPatterns fills patterns with those of some rows, and returns the ones that occur.
func nullPatterns(testKeys []*vector.Vector, patterns []nullPattern) (occurring []nullPattern) {
	clear(patterns)
	for k, key := range testKeys {
		for row := 0; key.Nulls != nil && row < len(patterns); row++ {
			patterns[row] |= patternBit(k) * nullPattern(vector.Bit(key.Nulls[row]))
		}
	}
	var occurs [1 << patternBits]bool
	for _, pattern := range patterns {
		occurs[pattern] = true
	}
	for pattern, does := range occurs {
		if does {
			occurring = append(occurring, nullPattern(pattern))
		}
	}
	return occurring
}

// nullGroup is the build rows of one pattern.
type nullGroup struct {
	pattern nullPattern
	// without indexes them, when first asked, by the keys that are not in a pattern which includes theirs.
	without [1 << patternBits]func() *index
}

func (t *table) groupByNulls(s *shape, account *memory.Account) {
	patterns := memory.Make[nullPattern](account, t.rows)
	for _, own := range nullPatterns(s.testKeysOf(t.keys), patterns) {
		group := nullGroup{pattern: own}
		for ignored := range 2 * patternBit(s.testKeys-1) {
			group.without[ignored] = sync.OnceValue(func() *index { return t.indexGroup(s, patterns, own, ignored, account) })
		}
		t.nullGroups = append(t.nullGroups, group)
	}
}

func (t *table) indexGroup(s *shape, patterns []nullPattern, own, ignored nullPattern, account *memory.Account) *index {
	uses := slices.Clone(s.hashed[:s.plainKeys])
	for k := range s.testKeys {
		if ignored&patternBit(k) == 0 {
			uses = append(uses, s.plainKeys+k)
		}
	}
	skip := memory.Zeroed[bool](account, t.rows)
	defer memory.Free(account, skip)
	copy(skip, s.nullKeys(t.keys, uses, nil))
	for row, pattern := range patterns {
		skip[row] = skip[row] || pattern != own
	}
	x := newIndex(t.keys, uses, t.rows, skip, account)
	x.exact = x.exact && s.testKeys <= patternBits
	return x
}

// findUnknowns notes the probe rows for which the test is null.
func (p *prober) findUnknowns(v verdicts) error {
	p.patterns = vector.Sized(p.patterns, p.batch.Len)
	found := func(left, right []int32) error {
		for i, row := range left {
			v.unknown[row] = v.unknown[row] || p.lastKeysAgree(int(row), int(right[i]))
		}
		return nil
	}
	for _, pattern := range nullPatterns(p.testKeysOf(p.keys), p.patterns) {
		undecided := func(row int) bool { return p.patterns[row] == pattern && !v.matched[row] && !v.unknown[row] }
		for i := range p.table.nullGroups {
			group := &p.table.nullGroups[i]
			if pattern|group.pattern == 0 {
				continue
			}
			if rows := p.joinable(p.hashed[:p.plainKeys], undecided); len(rows) > 0 {
				if err := p.walk(group.without[pattern|group.pattern](), rows, v.unknown, found); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// lastKeysAgree compares the keys that share a bit, which an index leaves out together.
func (p *prober) lastKeysAgree(probe, build int) bool {
	for k := p.plainKeys + patternBits - 1; k < len(p.hashed); k++ {
		if a, b := p.keys[k], p.table.keys[k]; !a.IsNull(probe) && !b.IsNull(build) && vector.CompareRows(a, probe, b, build) != 0 {
			return false
		}
	}
	return true
}
