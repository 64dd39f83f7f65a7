package regex

import (
	"math/rand/v2"
	"regexp"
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
		oracle, a := regexp.MustCompile(source.String()), newAutomaton(source.String())
		for _, s := range rapid.SliceOfN(rapid.StringMatching(`[abAéÉ\n]{0,6}`), 30, 60).Draw(t, "subjects") {
			if found, sure := a.test(s); !sure || found != oracle.MatchString(s) {
				t.Fatalf("%q ~ %q gives %v, sure %v", s, source.String(), found, sure)
			}
		}
	})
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
