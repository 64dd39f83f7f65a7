package follow

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// apply gives rows a buffer's effect, as the three statements would.
func apply(t *testing.T, rows []row, b *buffer) (after []row) {
	take := func(old row) row {
		at := slices.IndexFunc(rows, func(r row) bool {
			return !slices.ContainsFunc(b.identity, func(place int) bool { return r[place] != old[place] })
		})
		if at < 0 {
			t.Fatalf("no stored row is %q", old)
		}
		found := rows[at]
		rows = slices.Delete(rows, at, at+1)
		return found
	}
	effect := b.effect()
	for _, e := range effect.deleted {
		for range e.removed {
			take(e.old)
		}
	}
	for _, e := range effect.updated {
		fill(e.row, take(e.origin.old))
		after = append(after, e.row)
	}
	for _, e := range effect.inserted {
		after = append(after, slices.Repeat([]row{e.row}, e.added)...)
	}
	return append(rows, after...)
}

// The histories have so few values that keys are reused and exchanged, and under FULL, that rows are equal.
func TestABufferHasTheEffectOfItsChanges(t *testing.T) {
	for seed := range uint64(2000) {
		luck := rand.New(rand.NewPCG(seed, 0))
		l := &layout{numbers: []int{1, 2, 3}, identity: []int{0}, full: seed%2 == 0}
		if l.full {
			l.identity = []int{0, 1, 2}
		}
		value := func() string { return []string{"", "a", null}[luck.IntN(3)] }
		var source, stored []row
		for range 4 {
			b := newBuffer(l)
			for range luck.IntN(20) {
				var old, next, sentOld, sent row
				rest := slices.Clone(source)
				if len(rest) > 0 && luck.IntN(3) > 0 {
					at := luck.IntN(len(rest))
					old, rest = source[at], slices.Delete(rest, at, at+1)
					sentOld = row{old[0], null, null}
				}
				if old != nil && l.full {
					sentOld = slices.Clone(old)
				}
				if old == nil || luck.IntN(4) > 0 {
					next = row{strconv.Itoa(luck.IntN(5)), value(), value()}
					sent = slices.Clone(next)
					for place := range old {
						if luck.IntN(2) == 0 {
							next[place], sent[place] = old[place], unchanged
						}
					}
					if !l.full && slices.ContainsFunc(rest, func(r row) bool { return r[0] == next[0] }) {
						continue
					}
					rest = append(rest, next)
				}
				source = rest
				if err := b.change(sentOld, sent); err != nil {
					t.Fatalf("seed %d: from %q to %q: %v", seed, sentOld, sent, err)
				}
			}
			stored = apply(t, stored, b)
			slices.SortFunc(source, slices.Compare)
			slices.SortFunc(stored, slices.Compare)
			if !slices.EqualFunc(source, stored, slices.Equal) {
				t.Fatalf("seed %d:\n got %q\nwant %q", seed, stored, source)
			}
		}
	}
}

func TestABufferRefusesWhatCannotHaveHappened(t *testing.T) {
	one := func() row { return row{"1", "a"} }
	for name, changes := range map[string][][2]row{
		"a key twice":             {{nil, one()}, {nil, one()}},
		"a row deleted twice":     {{one(), nil}, {one(), nil}},
		"an insert with no value": {{nil, row{"1", unchanged}}},
		"no key":                  {{row{unchanged, "a"}, nil}},
		"too few values":          {{nil, row{"1"}}},
	} {
		b := newBuffer(&layout{numbers: []int{1, 2}, identity: []int{0}})
		var err error
		for _, c := range changes {
			err = b.change(c[0], c[1])
		}
		if !errors.Is(err, errDiverged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
