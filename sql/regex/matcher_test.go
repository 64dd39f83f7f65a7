package regex

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustCompile(t *testing.T, pattern string) *Matcher {
	t.Helper()
	m, err := Compile(pattern, "")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Package regexp divides a match differently, but agrees on where the leftmost longest lies.
func TestExtentsAgreeWithPackageRegexp(t *testing.T) {
	atoms := rapid.SampledFrom([]string{"a", "b", "é", "(?:ab)", ".", `\n`, "[^a]", "(a|ab|bé)", "(?:a|b$)", "(a*)", "(?:^a)", "(?:b|)", `(?:\ya)`})
	counts := rapid.SampledFrom([]string{"", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}", "|"})
	rapid.Check(t, func(t *rapid.T) {
		var pattern strings.Builder
		for _, atom := range rapid.SliceOfN(atoms, 0, 5).Draw(t, "atoms") {
			pattern.WriteString(atom + counts.Draw(t, "count"))
		}
		m, err := Compile(pattern.String(), "")
		if err != nil {
			t.Fatal(err)
		}
		oracle, subjects := regexp.MustCompile("(?s)"+strings.ReplaceAll(pattern.String(), `\y`, `\b`)), `[abé\n]{0,9}`
		oracle.Longest()
		if m.tellsSides { // its words are ASCII
			subjects = `[ab\n]{0,9}`
		}
		for _, s := range rapid.SliceOfN(rapid.StringMatching(subjects), 10, 30).Draw(t, "subjects") {
			var got []int
			if all, _ := m.FindAll(t.Context(), s, 0, 1); all != nil {
				got = all[0][:2]
			}
			if found, _ := m.Matches(t.Context(), s); found != (got != nil) || !slices.Equal(got, oracle.FindStringIndex(s)) {
				t.Fatalf("%q in %q is at %v (%v), want %v", pattern.String(), s, got, found, oracle.FindStringIndex(s))
			}
		}
	})
}

func TestExponentiallyManyStatesFitInBoundedMemory(t *testing.T) {
	m := mustCompile(t, "^(.*)(?=a)(a[ab]{16})(.*)$")
	random, subject := rand.New(rand.NewPCG(1, 2)), make([]byte, 30_000)
	for range 3 {
		for i := range subject {
			subject[i] = "ab"[random.IntN(2)]
		}
		s := string(subject)
		all, err := m.FindAll(t.Context(), s, 0, 1)
		if at := strings.LastIndexByte(s[:len(s)-16], 'a'); err != nil || !slices.Equal(all[0], []int{0, len(s), 0, at, at, at + 17, at + 17, len(s)}) {
			t.Fatalf("got %v, %v; want the second group at %d", all, err, at)
		}
	}
	states := 0
	for _, a := range m.automata {
		states += len(a.states)
	}
	if states > maxCached/128 {
		t.Errorf("%d states are kept", states)
	}
}

// allowance is a context that is canceled once it has been asked so often. A search asks at intervals of work.
type allowance struct {
	context.Context
	checks int
}

func (a *allowance) Err() error {
	a.checks--
	if a.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestWorkIsLinearWhereBacktrackingIsNot(t *testing.T) {
	s := strings.Repeat("a", 4*workBetweenChecks) + " b"
	for pattern, want := range map[string]int{
		`a*b`: 1, `(a*)*\yb`: 1, `(a|aa)*(?= )`: 2, `(?<=^a*)b`: 0, `(?=a*$)a`: 0, `^((a+?)*)(a*) (b)`: 1, `(a+)+b`: 0, `a(?=.*b)`: len(s) - 2,
	} {
		all, err := mustCompile(t, pattern).FindAll(&allowance{t.Context(), 300}, s, 0, math.MaxInt)
		if err != nil || len(all) != want {
			t.Errorf("%s has %d matches, %v; want %d", pattern, len(all), err, want)
		}
	}
}

func TestAListOfManyWordsTakesLittleWork(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 2)), make([]string, 5000)
	for i := range words {
		words[i] = fmt.Sprintf("%08x", random.Uint32())
	}
	m, ctx := mustCompile(t, strings.Join(words, "|")), &allowance{t.Context(), 2000}
	for _, word := range words {
		if found, err := m.Matches(ctx, fmt.Sprintf("%x%s", random.Uint64(), word)); !found || err != nil {
			t.Fatalf("%s gives %v, %v", word, found, err)
		}
	}
}

func TestALongSearchEndsWithItsContext(t *testing.T) {
	for pattern, s := range map[string]string{
		`a*[bc]`:                       strings.Repeat("a", 8*workBetweenChecks),
		`(?<=b)[aé]`:                   strings.Repeat("é", 8*workBetweenChecks),
		`^(a*)*(a*)(a*)(a*)b\1\2\3\4$`: strings.Repeat("a", 300) + "b" + strings.Repeat("a", 301),
	} {
		m := mustCompile(t, pattern)
		if _, err := m.Matches(&allowance{t.Context(), 3}, s); !errors.Is(err, context.Canceled) {
			t.Errorf("%s ends with %v", pattern, err)
		}
		if _, err := m.FindAll(&allowance{t.Context(), 3}, s, 0, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("finding %s ends with %v", pattern, err)
		}
		if found, err := m.Matches(t.Context(), "aaaabaaaa"); !found || err != nil {
			t.Errorf("afterwards %s gives %v, %v", pattern, found, err)
		}
	}
}

func TestAHugePatternIsRefused(t *testing.T) {
	for _, pattern := range []string{"((a{255}){255}){255}", strings.Repeat("|", maxSize), strings.Repeat("(", 10_000), strings.Repeat("(", 40) + "a" + strings.Repeat(")+", 40)} {
		if _, err := Compile(pattern, ""); !errors.Is(err, errComplex) {
			t.Errorf("%.30s gives %v", pattern, err)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?<=a)(b|[c-é]+?)*\1{2,}\y`, "i", "abbb é")
	f.Add(`^\(a*\)\{1,2\}\1$`, "b", "aaa")
	f.Fuzz(func(t *testing.T, pattern, flags, s string) {
		m, err := Compile(strings.ToValidUTF8(pattern, ""), flags)
		if err != nil {
			return
		}
		s = strings.ToValidUTF8(s, "")
		found, testErr := m.Matches(&allowance{t.Context(), 20}, s)
		all, findErr := m.FindAll(&allowance{t.Context(), 20}, s, 0, 9)
		if testErr == nil && findErr == nil && found != (all != nil) {
			t.Errorf("the test says %v, but the matches are %v", found, all)
		}
	})
}
