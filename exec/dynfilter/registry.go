package dynfilter

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Registry is where one node's joins and scans meet for one attempt. It is safe for concurrent use.
type Registry struct {
	self    plan.Peer
	style   settings.FilterStyle
	account *memory.Account
	send    func(to plan.Peer, report []byte)
	entries map[plan.FilterID]*Entry
}

// Entry is the place of one filter in a registry.
type Entry struct {
	// Ready is closed when the filter first exists.
	Ready  chan struct{}
	filter atomic.Pointer[Filter]

	// Cutoff is set if the filter comes from a sort by this key.
	Cutoff *plan.SortKey

	global  bool
	sources int
	targets []plan.Peer

	mu        sync.Mutex
	published bool
	summaries map[plan.Peer]*Summary
}

// Filter returns the filter, or nil if a summary is still missing.
func (n *Entry) Filter() *Filter { return n.filter.Load() }

// Awaited reports whether the filter may be on its way from another node.
func (n *Entry) Awaited() bool { return n.global && n.Filter() == nil }

// NewRegistry returns the registry for a plan. send must not wait for the report to arrive.
func NewRegistry(fragments []plan.Fragment, self plan.Peer, style settings.FilterStyle, account *memory.Account, send func(plan.Peer, []byte)) *Registry {
	b := &Registry{self: self, style: style, account: account, send: send, entries: map[plan.FilterID]*Entry{}}
	for _, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) { b.register(node, fragment.Peers) })
	}
	return b
}

func (b *Registry) register(node plan.Node, peers []plan.Peer) {
	entry := func(id plan.FilterID) *Entry {
		if b.entries[id] == nil {
			b.entries[id] = &Entry{Ready: make(chan struct{}), sources: 1, summaries: map[plan.Peer]*Summary{}}
		}
		return b.entries[id]
	}
	switch node := node.(type) {
	case *plan.Join:
		for _, source := range node.Filters {
			if n := entry(source.ID); source.Global {
				n.global, n.sources = true, len(peers)
			}
		}
	case *plan.Sort:
		if node.Cutoff != 0 {
			entry(node.Cutoff).Cutoff = &node.Keys[0]
		}
	case *plan.Scan:
		for _, target := range node.Dynamic {
			n := entry(target.ID)
			n.targets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.targets, peers))))
		}
	}
}

// Entry returns the place of a filter that the plan has.
func (b *Registry) Entry(id plan.FilterID) *Entry { return b.entries[id] }

type report struct {
	ID      plan.FilterID
	From    plan.Peer
	Summary *Summary
}

// PublishKeys gives out the summary of these keys. Their nulls count only if nullsEqual.
func (b *Registry) PublishKeys(id plan.FilterID, keys *vector.Vector, nullsEqual bool) error {
	summary, sources := summarize(keys, nullsEqual), b.entries[id].sources
	// Bitmaps merge into one, which beats routing. Bloom filters of different sizes do not.
	if sources > 1 && (b.style == settings.FilterCase || b.style == settings.FilterAuto && summary.Bloom != nil) {
		summary.findResidues(keys, sources)
	}
	return b.Publish(id, summary)
}

// Publish gives out this node's summary of a filter.
func (b *Registry) Publish(id plan.FilterID, summary *Summary) error {
	n := b.entries[id]
	n.mu.Lock()
	n.published = true
	n.mu.Unlock()
	b.post(report{id, b.self, summary})
	var encoded bytes.Buffer
	for _, peer := range n.targets {
		if !n.global || peer == b.self {
			continue
		}
		if encoded.Len() == 0 {
			if err := gob.NewEncoder(&encoded).Encode(report{id, b.self, summary}); err != nil {
				return err
			}
		}
		b.send(peer, encoded.Bytes())
	}
	return nil
}

// Abandon tells the scans that wait for this node's summary that it will not come, unless it has.
func (b *Registry) Abandon(id plan.FilterID) error {
	n := b.entries[id]
	n.mu.Lock()
	needless := n.published || !n.global
	n.mu.Unlock()
	if needless {
		return nil
	}
	return b.Publish(id, Everything)
}

// Deliver takes what another node's registry sent.
func (b *Registry) Deliver(encoded []byte) error {
	var r report
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&r); err != nil {
		return err
	}
	b.post(r)
	return nil
}

// post replaces the sender's earlier summary, as a sort does, and a join in a recursive query.
func (b *Registry) post(r report) {
	n := b.entries[r.ID]
	n.mu.Lock()
	defer n.mu.Unlock()
	if earlier := n.summaries[r.From]; earlier != nil {
		b.account.Charge(-earlier.size())
	}
	b.account.Charge(r.Summary.size())
	n.summaries[r.From] = r.Summary
	style := b.style
	if n.Cutoff != nil {
		style = settings.FilterAuto
	}
	if len(n.summaries) == n.sources && n.filter.Swap(merge(slices.Collect(maps.Values(n.summaries)), style)) == nil {
		close(n.Ready)
	}
}
