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

// Board is where one node's joins and scans meet for one attempt. It is safe for concurrent use.
type Board struct {
	self    plan.Peer
	style   settings.FilterStyle
	account *memory.Account
	send    func(to plan.Peer, report []byte)
	notices map[plan.FilterID]*Notice
}

// Notice is the place of one filter on a board.
type Notice struct {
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
func (n *Notice) Filter() *Filter { return n.filter.Load() }

// Awaited reports whether the filter may be on its way from another node.
func (n *Notice) Awaited() bool { return n.global && n.Filter() == nil }

// NewBoard returns the board for a plan. send must not wait for the report to arrive.
func NewBoard(fragments []plan.Fragment, self plan.Peer, style settings.FilterStyle, account *memory.Account, send func(plan.Peer, []byte)) *Board {
	b := &Board{self: self, style: style, account: account, send: send, notices: map[plan.FilterID]*Notice{}}
	for _, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) { b.register(node, fragment.Peers) })
	}
	return b
}

func (b *Board) register(node plan.Node, peers []plan.Peer) {
	notice := func(id plan.FilterID) *Notice {
		if b.notices[id] == nil {
			b.notices[id] = &Notice{Ready: make(chan struct{}), sources: 1, summaries: map[plan.Peer]*Summary{}}
		}
		return b.notices[id]
	}
	switch node := node.(type) {
	case *plan.Join:
		for _, source := range node.Filters {
			if n := notice(source.ID); source.Global {
				n.global, n.sources = true, len(peers)
			}
		}
	case *plan.Sort:
		if node.Cutoff != 0 {
			notice(node.Cutoff).Cutoff = &node.Keys[0]
		}
	case *plan.Scan:
		for _, target := range node.Dynamic {
			n := notice(target.ID)
			n.targets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.targets, peers))))
		}
	}
}

// Notice returns the place of a filter that the plan has.
func (b *Board) Notice(id plan.FilterID) *Notice { return b.notices[id] }

type report struct {
	ID      plan.FilterID
	From    plan.Peer
	Summary *Summary
}

// PublishKeys gives out the summary of these keys. Their nulls count only if nullsEqual.
func (b *Board) PublishKeys(id plan.FilterID, keys *vector.Vector, nullsEqual bool) error {
	summary, sources := summarize(keys, nullsEqual), b.notices[id].sources
	// Bitmaps merge into one, which beats routing. Bloom filters of different sizes do not.
	if sources > 1 && (b.style == settings.FilterCase || b.style == settings.FilterAuto && summary.Bloom != nil) {
		summary.findResidues(keys, sources)
	}
	return b.Publish(id, summary)
}

// Publish gives out this node's summary of a filter.
func (b *Board) Publish(id plan.FilterID, summary *Summary) error {
	n := b.notices[id]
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
func (b *Board) Abandon(id plan.FilterID) error {
	n := b.notices[id]
	n.mu.Lock()
	needless := n.published || !n.global
	n.mu.Unlock()
	if needless {
		return nil
	}
	return b.Publish(id, Everything)
}

// Deliver takes what another node's board sent.
func (b *Board) Deliver(encoded []byte) error {
	var r report
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&r); err != nil {
		return err
	}
	b.post(r)
	return nil
}

// post replaces the sender's earlier summary, as a sort does, and a join in a recursive query.
func (b *Board) post(r report) {
	n := b.notices[r.ID]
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
