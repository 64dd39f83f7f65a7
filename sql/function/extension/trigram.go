package extension

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	const trgm member = "pg_trgm"
	trgm.declare("similarity", types.Float4, bySimilarity(func(_ *function.Env, s float32) float64 { return float64(s) }), text, text).Takes(trigramBytes)
	trgm.declare("<->", types.Float4, bySimilarity(func(_ *function.Env, s float32) float64 { return float64(1 - s) }), text, text).Takes(trigramBytes)
	trgm.declare("%", types.Bool, bySimilarity(func(env *function.Env, s float32) bool {
		return float64(s) >= env.Settings.SimilarityThreshold
	}), text, text).Takes(trigramBytes).Volatility = function.Stable
	trgm.declare("show_limit", types.Float4, function.RowWise(func(call *function.Call, _ int) (float64, error) {
		return float64(float32(call.Env.Settings.SimilarityThreshold)), nil
	})).Volatility = function.Stable
}

// trigramBytes is the memory of a trigram in a growing slice.
const trigramBytes = 18

// trigrams is a sorted set. Each has three characters of 21 bits.
type trigrams []uint64

// read sets t to those of each word of s, in lower case, with two spaces before it and one after.
func (t *trigrams) read(s string) {
	const mask, blank = 1<<63 - 1, ' '<<21 | ' '
	all := (*t)[:0]
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.Is(unicode.Other_Alphabetic, r)
	}) {
		window := uint64(blank)
		for _, r := range word {
			window = (window<<21 | uint64(unicode.ToLower(r))) & mask
			all = append(all, window)
		}
		all = append(all, (window<<21|' ')&mask)
	}
	slices.Sort(all)
	*t = slices.Compact(all)
}

// similarity is the share of all the trigrams that both have.
func similarity(a, b trigrams) float32 {
	shared := 0
	for _, trigram := range a {
		if _, found := slices.BinarySearch(b, trigram); found {
			shared++
		}
	}
	return float32(shared) / float32(max(len(a)+len(b)-shared, 1))
}

func bySimilarity[R bool | float64](result func(*function.Env, float32) R) function.Kernel {
	return function.EachRow(func(sets *[2]trigrams, call *function.Call, row int) error {
		for i, arg := range call.Args {
			if row == 0 || !arg.Constant {
				sets[i].read(arg.String(row))
			}
		}
		vector.Append(call.Out, result(call.Env, similarity(sets[0], sets[1])))
		return nil
	})
}
