// Package follow applies subscriptions: it keeps tables equal to those of a PostgreSQL database, by logical replication.
//
// An applier gathers the net effect of whole transactions, writes it with a few statements for each table, and commits that
// together with its position in the source's log. Only then is the source told, so a crash at any point loses and repeats nothing.
// DDL and copies are made in the same transaction, which then stays open until the stream has passed the moment that they
// were taken from. So each commit is a state that the source has had. Whatever puts a table in doubt has it copied again.
//
// Nodes agree on who applies each subscription by asking each other. Nothing depends on that: the log refuses a second applier's commit.
package follow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/catalog"
)

const (
	// tick is how often a node looks at what it knows already, and round how often one with a subscription asks the store and its peers.
	tick, round = 100 * time.Millisecond, time.Second
	callTimeout = 5 * time.Second
)

type statuses = map[catalog.ID]catalog.SubscriptionStatus

// listStatuses takes the last record that the caller knows, which tells a node that has been idle of a new subscription.
var listStatuses = transport.Method[uint64, statuses]{Name: "follow.ListStatuses"}

// Service is one node's part in subscriptions. It is safe for concurrent use.
type Service struct {
	// Changes counts the rows' changes that this node has been sent, and Copies the tables that it has copied.
	Changes, Copies atomic.Int64

	engine  *engine.Engine
	members *member.Cluster
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	workers map[catalog.ID]*worker
}

// New returns a service that answers its peers, and does nothing else until Start.
func New(e *engine.Engine, members *member.Cluster) *Service {
	s := &Service{engine: e, members: members, workers: map[catalog.ID]*worker{}}
	listStatuses.Handle(e.Transport, func(ctx context.Context, known uint64) (_ statuses, err error) {
		if e.Transactions.Head().Number < known {
			_, _ = e.Transactions.Latest(ctx) // what it runs is worth telling even so
		}
		return s.Own(), nil
	})
	return s
}

// Start begins the work in the background.
func (s *Service) Start() {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.running.Go(func() {
		defer s.keepOnly(ctx, nil)
		s.supervise(ctx)
	})
}

// Close leaves the node's subscriptions to the others. Closing twice is harmless.
func (s *Service) Close() {
	s.stop()
	s.running.Wait()
}

// Own returns the statuses of the subscriptions that this node has.
func (s *Service) Own() statuses {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := statuses{}
	for id, w := range s.workers {
		own[id] = w.describe()
	}
	return own
}

// Statuses returns one for every subscription.
func (s *Service) Statuses(ctx context.Context) statuses {
	all, head := statuses{}, s.engine.Transactions.Head()
	if len(head.Subscriptions()) == 0 {
		return all
	}
	responses := s.ask(ctx)
	for _, sub := range head.Subscriptions() {
		all[sub.ID] = storedStatus(sub)
		for _, r := range slices.Backward(responses) {
			if status, has := r.Reply[sub.ID]; has && status.Version >= sub.Options.Version {
				all[sub.ID] = status
			}
		}
	}
	return all
}

// storedStatus returns what is known of a subscription without an applier.
func storedStatus(sub *catalog.Subscription) catalog.SubscriptionStatus {
	status := catalog.SubscriptionStatus{Version: sub.Options.Version, State: catalog.Copying, Retained: -1}
	if sub.Progress.Ready {
		status.State, status.Applied, status.AsOf = catalog.Streaming, sub.Progress.Applied, sub.Progress.AsOf
	}
	if !sub.Options.Enabled {
		status.State = catalog.Disabled
	}
	return status
}

func (s *Service) ask(ctx context.Context) []transport.Response[statuses] {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return listStatuses.CallAll(ctx, s.engine.Transport, s.engine.Transactions.Head().Number)
}

// supervise asks nothing of anyone while the store has no subscription, unless a node has gone that may have made one.
func (s *Service) supervise(ctx context.Context) {
	var versions string
	var live []member.Member
	var last time.Time
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		subs, before := s.engine.Transactions.Head().Subscriptions(), live
		live = s.members.Live()
		left := slices.ContainsFunc(before, func(was member.Member) bool {
			return !slices.ContainsFunc(live, func(is member.Member) bool { return is.ID == was.ID })
		})
		concerned := len(s.Own()) > 0 || slices.ContainsFunc(subs, func(sub *catalog.Subscription) bool { return s.isChosen(sub, live) })
		if left || versionsOf(subs) != versions || concerned && time.Since(last) >= round {
			versions, last = versionsOf(subs), time.Now()
			s.assign(ctx)
		}
	}
}

func versionsOf(subs []*catalog.Subscription) (text string) {
	for _, sub := range subs {
		text += fmt.Sprint(sub.ID, ".", sub.Options.Version, " ")
	}
	return text
}

// isChosen reports whether this node is the one to take a subscription that nobody has.
func (s *Service) isChosen(sub *catalog.Subscription, live []member.Member) bool {
	live = slices.DeleteFunc(slices.Clone(live), func(m member.Member) bool { return m.State != member.Alive })
	return len(live) > 0 && live[int(sub.ID)%len(live)].ID == s.members.Self().ID
}

// assign leaves each subscription with the first node that has it, so that a node which joins interrupts no copy.
func (s *Service) assign(ctx context.Context) {
	probe, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, _ = s.engine.Transactions.Latest(probe) // if the store is away, the appliers say so
	subs := s.engine.Transactions.Head().Subscriptions()
	var responses []transport.Response[statuses]
	if len(subs) > 0 {
		responses = s.ask(ctx)
	}
	own := map[catalog.ID]*catalog.Subscription{}
	for _, sub := range subs {
		holder := slices.IndexFunc(responses, func(r transport.Response[statuses]) bool {
			_, has := r.Reply[sub.ID]
			return has
		})
		// A disabled one is still watched, since its slot makes the source keep WAL.
		needed := sub.Options.Enabled || sub.Options.Slot != "" && sub.Progress.Source != ""
		if needed && (holder < 0 && s.isChosen(sub, s.members.Live()) || holder >= 0 && responses[holder].Node.ID == s.members.Self().ID) {
			own[sub.ID] = sub
		}
	}
	s.keepOnly(ctx, own)
}

// keepOnly has a worker for each of some subscriptions, under its present options, and for no other.
func (s *Service) keepOnly(ctx context.Context, subs map[catalog.ID]*catalog.Subscription) {
	s.mu.Lock()
	workers := maps.Clone(s.workers)
	s.mu.Unlock()
	for id, w := range workers {
		if sub := subs[id]; sub == nil || sub.Options.Version != w.options.Version {
			w.close()
			delete(workers, id)
		}
	}
	for id, sub := range subs {
		if workers[id] == nil {
			workers[id] = s.startWorker(ctx, sub)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers = workers
}
