package dynfilter

import (
	"bytes"
	"encoding/gob"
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

	// global says that the filter has a part from each of several sources.
	global, partitioned bool
	sources, targets    []plan.Peer

	mu sync.Mutex
	// whole is set if this node's own summary is all of the filter, and own once it has been made that.
	published, whole, own bool
	// parts has what a node that merges has been sent, and reports says by how many. It is -1 when no more are needed.
	parts   []*Summary
	reports int
	// partsSize and filterSize are charged to the account.
	partsSize, filterSize int64
}

// SetWhole says that this node's join has all the keys. That is of no use to a target on a node that does not run the join.
func (n *Entry) SetWhole() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.whole = !slices.ContainsFunc(n.targets, func(target plan.Peer) bool { return !slices.Contains(n.sources, target) })
}

// fewSources send their parts to every target, which spares the scans a second hop. More would send too many.
const fewSources = 4

// mergers returns the nodes that are sent every part. They pass the filter on to the other targets.
func (n *Entry) mergers(id plan.FilterID) []plan.Peer {
	if len(n.sources) <= fewSources {
		return n.targets
	}
	return []plan.Peer{n.sources[int(id)%len(n.sources)]}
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
			b.entries[id] = &Entry{Ready: make(chan struct{})}
		}
		return b.entries[id]
	}
	switch node := node.(type) {
	case *plan.Join:
		for _, source := range node.Filters {
			if n := entry(source.ID); source.Global || node.Adaptive {
				n.global, n.partitioned, n.sources = true, source.Partitioned, peers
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

// report is one source's part of a filter or, if Merged, all of it.
type report struct {
	ID        plan.FilterID
	Merged    bool
	Summaries []*Summary
}

// PublishKeys gives out the summary of these keys. Their nulls count only if nullsEqual.
func (b *Registry) PublishKeys(id plan.FilterID, keys *vector.Vector, nullsEqual bool) error {
	summary, n := summarize(keys, nullsEqual), b.entries[id]
	switch {
	case n.isLocal() || len(n.sources) == 1:
	case b.style == settings.FilterGlobalOr || b.style == settings.FilterAuto && summary.Bloom == nil:
		// Bitmaps merge into one, which beats routing. Bloom filters of different sizes do not.
	case n.partitioned:
		summary.Residues = make([]bool, len(n.sources))
		summary.Residues[b.self] = true
	default:
		summary.findResidues(keys, len(n.sources))
	}
	return b.Publish(id, summary)
}

func (n *Entry) isLocal() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.global || n.whole
}

// Publish gives out this node's summary of a filter. A sort does so again and again, as does a join in a recursive query.
func (b *Registry) Publish(id plan.FilterID, summary *Summary) error {
	n, part := b.entries[id], report{ID: id, Summaries: []*Summary{summary}}
	n.mu.Lock()
	n.published = true
	n.mu.Unlock()
	// The other nodes may be going by their own summaries, and then no merged filter would come.
	if n.isLocal() || summary.Abandoned {
		b.install(n, part.Summaries, true)
	}
	if n.isLocal() {
		return nil
	}
	mergers := n.mergers(id)
	if err := b.sendTo(mergers, part); err != nil || !slices.Contains(mergers, b.self) {
		return err
	}
	return b.collect(part)
}

// sendTo sends a report to those of the peers that are not this node.
func (b *Registry) sendTo(peers []plan.Peer, r report) error {
	var encoded bytes.Buffer
	for _, peer := range peers {
		if peer == b.self {
			continue
		}
		if encoded.Len() == 0 {
			if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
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
	if !r.Merged {
		return b.collect(r)
	}
	b.install(b.entries[r.ID], r.Summaries, false)
	return nil
}

// collect takes a part, on a node that merges.
func (b *Registry) collect(part report) error {
	n := b.entries[part.ID]
	all := b.addPart(n, part.Summaries[0])
	if all == nil {
		return nil
	}
	b.install(n, all, false)
	if len(n.sources) <= fewSources {
		return nil
	}
	return b.sendTo(n.targets, report{part.ID, true, all})
}

// addPart returns all the parts, once: when this is the last, or makes the rest needless.
func (b *Registry) addPart(n *Entry, part *Summary) (all []*Summary) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.reports < 0 {
		return nil
	}
	n.parts, n.reports = condense(append(n.parts, part), b.style), n.reports+1
	if n.reports == len(n.sources) || part.Abandoned {
		all, n.parts, n.reports = n.parts, nil, -1
	}
	b.recharge(&n.partsSize, n.parts)
	return all
}

// install makes the filter that scans see. One that this node has made by itself gives way to no other's.
func (b *Registry) install(n *Entry, summaries []*Summary, own bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.own && !own {
		return
	}
	n.own = own
	b.recharge(&n.filterSize, summaries)
	style := b.style
	if n.Cutoff != nil {
		style = settings.FilterAuto
	}
	if earlier := n.filter.Swap(merge(summaries, style)); earlier == nil {
		close(n.Ready)
	}
}

// recharge replaces a charge by that for some summaries.
func (b *Registry) recharge(charged *int64, summaries []*Summary) {
	var size int64
	for _, summary := range summaries {
		size += summary.size()
	}
	b.account.Charge(size - *charged)
	*charged = size
}
