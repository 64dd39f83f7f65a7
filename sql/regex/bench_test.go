package regex

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkEverydayPatterns(b *testing.B) {
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Fields("travel news спорт shop quickly final deposits of the furious holiday packages index a")
	word := func() string { return words[random.IntN(len(words))] }
	subjects := make([]string, 4096) // more than a branch predictor learns
	for i := range subjects {
		subjects[i] = fmt.Sprintf("https://www.%s%d.example.com/%s/page-%d?q=%s %s %s&ref=%d", word(), i, word(), i*7919, word(), word(), word(), random.IntN(2000))
	}
	for _, c := range []struct {
		name, pattern, flags string
		limit                int // of the matches to find; 0 only tests
		compileEach          bool
	}{
		{"like", `^.*/(travel|holiday)/.*ref=[0-9]{3}.*$`, "", 0, false},
		{"literal", `deposits`, "", 0, false},
		{"folded", `HOLIDAY|FINAL`, "i", 0, false},
		{"word", `\yfinal\y`, "", 0, false},
		{"host", `^https?://(?:www\.)?([^/]+)/.*$`, "", 1, false},
		{"parameters", `([a-z]+)=([^&]*)`, "", math.MaxInt, false},
		{"vowels", `[aeiou]+`, "", math.MaxInt, false},
		{"lookbehind", `(?<=ref=)\d+`, "", 1, false},
		{"doubled", `([a-z])\1`, "", math.MaxInt, false},
		{"varying", `page-\d+\?q=(\w+)`, "", 1, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			var m *Matcher
			var err error
			for i := 0; b.Loop(); i++ {
				if m == nil || c.compileEach {
					m, _ = Compile(c.pattern, c.flags)
				}
				if s := subjects[i%len(subjects)]; c.limit == 0 {
					_, err = m.Matches(b.Context(), s)
				} else {
					_, err = m.FindAll(b.Context(), s, 0, c.limit)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
