package dynfilter

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

func TestAFilterNeverDropsAMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, nullsEqual := vectortest.Type().Draw(t, "type"), rapid.Bool().Draw(t, "nulls equal")
		var summaries []*Summary
		nodes := rapid.IntRange(1, 3).Draw(t, "nodes")
		style := rapid.SampledFrom([]settings.FilterStyle{settings.FilterGlobalOr, settings.FilterAuto, settings.FilterCase}).Draw(t, "style")
		built := map[string]bool{}
		for range nodes {
			keys := vectortest.Values(typ, 4).Draw(t, "build")
			summary := summarize(vector.FromValues(typ, keys...), nullsEqual)
			summaries = append(summaries, summary)
			if style != settings.FilterGlobalOr {
				summary.findResidues(vector.FromValues(typ, keys...), nodes)
			}
			for _, key := range keys {
				built[vectortest.Key(typ, key)] = nullsEqual || !key.Null
			}
		}
		filter, probe := merge(summaries, style), vectortest.Column(typ, 12).Draw(t, "probe")
		passed := new(Tester).Keep(filter, vectortest.Coded(typ, probe), vector.AllRows(len(probe)))
		exact := !slices.ContainsFunc(filter.summaries, func(p *Summary) bool { return p.Bitmap == nil })
		for row, key := range probe {
			matches, passes := built[vectortest.Key(typ, key)], slices.Contains(passed, int32(row))
			if blockPasses := filter.MayMatch(typ, key, key, key.Null, !key.Null); matches && (!passes || !blockPasses) || exact && passes != matches {
				t.Fatalf("%v: matches %v, its row passes %v and its block %v", key, matches, passes, blockPasses)
			}
		}
	})
}

func TestAGlobalFilterWaitsForEverySummary(t *testing.T) {
	const id = 1
	peers := []plan.Peer{0, 1}
	fragments := []plan.Fragment{
		{Root: &plan.Join{Left: &plan.Receive{}, Right: &plan.Receive{}, Filters: []plan.FilterSource{{ID: id, Global: true}}}, Peers: peers},
		{Root: &plan.Scan{Dynamic: []plan.FilterTarget{{ID: id}}}, Peers: peers},
	}
	registries := make([]*Registry, len(peers))
	for _, peer := range peers {
		registries[peer] = NewRegistry(fragments, peer, settings.FilterAuto, nil, func(to plan.Peer, report []byte) {
			if err := registries[to].Deliver(report); err != nil {
				t.Fatal(err)
			}
		})
	}
	if err := registries[0].PublishKeys(id, vector.Of(types.Int4, []int32{5}), false); err != nil || !registries[0].Entry(id).Awaited() {
		t.Fatalf("a filter exists with one summary of two (%v)", err)
	}
	for _, registry := range registries {
		if err := registry.Abandon(id); err != nil {
			t.Fatal(err)
		}
	}
	nine := types.Value{Int: 9}
	for peer, registry := range registries {
		if filter := registry.Entry(id).Filter(); filter.TestsRows() || !filter.MayMatch(types.Int4, nine, nine, false, true) {
			t.Errorf("on peer %d a filter with an abandoned summary drops rows", peer)
		}
	}
}

func TestWordsSurviveTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := make(words, rapid.IntRange(1, 200).Draw(t, "length"))
		for at, word := range rapid.MapOf(rapid.IntRange(0, len(sent)-1), rapid.Uint64()).Draw(t, "words") {
			sent[at] = word
		}
		var got words
		encoded, _ := sent.GobEncode()
		if err := got.GobDecode(encoded); err != nil || !slices.Equal(got, sent) {
			t.Fatalf("got %x, %v", got, err)
		}
		if got.GobDecode(encoded[:rapid.IntRange(0, len(encoded)-1).Draw(t, "cut")]) == nil {
			t.Fatal("a part of the encoding was taken for all of it")
		}
	})
}

func TestTheSummariesOfAPartitionedJoinPassAllItsKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes, spread := rapid.IntRange(2, 5).Draw(t, "nodes"), rapid.SampledFrom([]int64{1, 63, 1 << 40}).Draw(t, "spread")
		style := rapid.SampledFrom([]settings.FilterStyle{settings.FilterAuto, settings.FilterCase}).Draw(t, "style")
		keys, shares := rapid.SliceOfN(rapid.Int64Range(-5000, 5000), 1, 300).Draw(t, "keys"), make([][]int64, nodes)
		for i := range keys {
			keys[i] *= spread
			node := vector.HashInt(keys[i]) % uint64(nodes)
			shares[node] = append(shares[node], keys[i])
		}
		summaries := make([]*Summary, nodes)
		for node, share := range shares {
			summaries[node] = summarize(vector.Of(types.Int8, share), false)
			summaries[node].findResidues(vector.Of(types.Int8, share), nodes)
		}
		filter, rows := merge(summaries, style), vector.AllRows(len(keys))
		if passed := new(Tester).Keep(filter, vector.Of(types.Int8, keys), rows); len(passed) != len(keys) {
			t.Fatalf("%d of %d keys pass", len(passed), len(keys))
		}
		for i := range keys {
			keys[i] = (20_000 + int64(i)) * spread
		}
		if passed := new(Tester).Keep(filter, vector.Of(types.Int8, keys), rows); len(passed) > 10 {
			t.Fatalf("%d of %d other keys pass", len(passed), len(keys))
		}
	})
}

func TestOneOfManyNodesMergesAFilter(t *testing.T) {
	const id = 3
	for _, spread := range []int64{1, 1 << 40} { // bitmaps, and Bloom filters
		peers := []plan.Peer{0, 1, 2, 3, 4, 5, 6}
		fragments := []plan.Fragment{
			{Root: &plan.Join{Left: &plan.Receive{}, Right: &plan.Receive{}, Filters: []plan.FilterSource{{ID: id, Global: true, Partitioned: true}}}, Peers: peers},
			{Root: &plan.Scan{Dynamic: []plan.FilterTarget{{ID: id}}}, Peers: peers},
		}
		registries, sent := make([]*Registry, len(peers)), 0
		for _, peer := range peers {
			registries[peer] = NewRegistry(fragments, peer, settings.FilterAuto, nil, func(to plan.Peer, report []byte) {
				sent++
				if err := registries[to].Deliver(report); err != nil {
					t.Fatal(err)
				}
			})
		}
		var keys []int64
		shares := make([][]int64, len(peers))
		for key := range int64(100) {
			node := vector.HashInt(key*spread) % uint64(len(peers))
			keys, shares[node] = append(keys, key*spread, -1-key), append(shares[node], key*spread)
		}
		for peer, registry := range registries {
			if err := registry.PublishKeys(id, vector.Of(types.Int8, shares[peer]), false); err != nil {
				t.Fatal(err)
			}
		}
		for peer, registry := range registries {
			passed := new(Tester).Keep(registry.Entry(id).Filter(), vector.Of(types.Int8, keys), vector.AllRows(len(keys)))
			if len(passed) != 100 || slices.ContainsFunc(passed, func(row int32) bool { return row%2 == 1 }) {
				t.Errorf("on peer %d rows %v pass", peer, passed)
			}
		}
		if want := 2 * (len(peers) - 1); sent != want {
			t.Errorf("%d reports were sent, not %d", sent, want)
		}
	}
}
