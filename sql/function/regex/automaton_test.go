package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "b", "é", "É", "ab", ".", "(?s:.)", `\n`, "[^a]", "[a-c]", "^", "$", "(?m:^)", "(?m:$)", "(?i:aé)", "|", "(a|bé)", "(^a|b$)", "(a*)", "()",
	})
	counts := rapid.SampledFrom([]string{"", "", "", "*", "+", "?", "{2}", "{0,2}", "*?"})
	rapid.Check(t, func(t *rapid.T) {
		var source strings.Builder
		for _, piece := range rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces") {
			if source.WriteString(piece); piece != "|" {
				source.WriteString(counts.Draw(t, "count"))
			}
		}
		oracle, a := regexp.MustCompile(source.String()), newAutomaton(source.String(), false)
		for _, s := range rapid.SliceOfN(rapid.StringMatching(`[abAéÉ\n]{0,6}`), 30, 60).Draw(t, "subjects") {
			if found, sure := a.test(s); !sure || found != oracle.MatchString(s) {
				t.Fatalf("%q ~ %q gives %v, sure %v", s, source.String(), found, sure)
			}
		}
	})
}

func TestSpansAgreeWithRegexp(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "é", "(?:ab)", ".", `\n`, `\s`, "[^a]", "[a-c]", "|", "(a|ab|bé)", "(?:a|b$)", "(a*)", "(?:^a)", "(?:b|)"})
	counts := rapid.SampledFrom([]string{"", "", "", "*", "+", "?", "{2}", "{0,2}", "*?"})
	rapid.Check(t, func(t *rapid.T) {
		var pattern string
		for _, piece := range rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces") {
			if pattern += piece; piece != "|" {
				pattern += counts.Draw(t, "count")
			}
		}
		flags := rapid.SampledFrom([]string{"", "i", "n"}).Draw(t, "flags")
		m, err := compile(pattern, flags)
		if err != nil {
			t.Fatal(err)
		}
		oracle := *m
		m.finds, oracle.finds = testsBeforeAutomaton-1, testsBeforeAutomaton
		for _, s := range rapid.SliceOfN(rapid.StringMatching(`[abAéÉ\n]{0,9}`), 10, 30).Draw(t, "subjects") {
			got, _ := m.findAll(s, 0, 99)
			if want, _ := oracle.findAll(s, 0, 99); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%q in %q is at %v, want %v", pattern, s, got, want)
			}
		}
	})
}

func TestASearchThatWouldBeQuadraticIsLeftToRegexp(t *testing.T) {
	if _, _, sure := newAutomaton("a*b", true).span(strings.Repeat("a", 10_000), 0); sure {
		t.Error("every start was tried")
	}
}

func TestAPatternOfExponentiallyManyStatesIsStillMatched(t *testing.T) {
	m, err := compile("a[ab]{16}c", "")
	if err != nil {
		t.Fatal(err)
	}
	random, subject := rand.New(rand.NewPCG(1, 2)), make([]byte, 200)
	for range 1000 {
		for i := range subject {
			subject[i] = "ab"[random.IntN(2)]
		}
		if found, _ := m.matches(string(subject) + "c"); found != (subject[len(subject)-17] == 'a') {
			t.Fatalf("%s gives %v", subject, found)
		}
	}
	if m.automaton != nil {
		t.Errorf("the automaton was kept, with %d states", len(m.automaton.states))
	}
}
