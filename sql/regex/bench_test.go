package regex

import (
	"fmt"
	"math"
	"testing"
)

func BenchmarkEverydayPatterns(b *testing.B) {
	var subjects []string
	for i := range 64 {
		subjects = append(subjects, fmt.Sprintf("https://www.site%d.example.com/%s/page-%d?q=quickly final deposits&ref=%d",
			i, []string{"travel", "news", "спорт", "shop"}[i%4], i*7919, i*31))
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
