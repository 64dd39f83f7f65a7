// Package exec runs the fragments of a plan on one node.
//
// Execution is pulled. The coordinator starts an Attempt on every peer and asks
// its own for the Result. A fragment starts when a receiver first asks for its
// rows, so a join's probe side does no work before its build is done and its
// filters are out, and none at all if the build is empty.
package exec

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/object"
)

// Node is what all the queries on one node share.
type Node struct {
	Pool   *pipeline.Pool
	Budget *memory.Budget
	Disk   *temp.Disk
	Store  object.Store
	Blocks *block.Reader
	Files  datafile.Access
	// Workloads shares out the pool, the budget and the disk.
	Workloads *workload.Manager
}

// Spec is one node's part in one attempt at a query.
type Spec struct {
	Fragments []plan.Fragment
	Self      plan.Peer
	Facts     function.Facts
	// Session, Objects and Load are set on the coordinator alone.
	Session   function.Session
	Objects   function.Objects
	Load      *scan.Load
	Sequences stream.Sequences
	// Shares holds what this node scans, by the scan's operator id. A scan without
	// an entry reads all of its Contents, or nothing if it has none.
	Shares map[int][]plan.Share
	// Peers may be nil if every fragment runs here alone.
	Peers Peers
	// Workload is what the plan has been admitted to. If it is nil the attempt opens its own.
	Workload *workload.Query
}

// Peers reaches the same attempt on the other nodes.
type Peers interface {
	// Pull calls Serve on a peer, and lends each batch from the memory of account. It returns
	// what Serve did, and no error only if they all came. Ending ctx stops it, and the peer sends no more.
	Pull(ctx context.Context, from plan.Peer, fragment plan.FragmentID, account *memory.Account, lend func(exchange.PinnedBatch) error) (hashed bool, _ error)
	// Decline calls Decline on a peer.
	Decline(ctx context.Context, from plan.Peer, fragment plan.FragmentID) error
	// TakeOver calls Cede on a peer.
	TakeOver(ctx context.Context, from plan.Peer, operator int) ([]plan.Share, error)
	// Publish calls Deliver on a peer.
	Publish(ctx context.Context, to plan.Peer, report []byte) error
}

// Profile holds each operator's metrics, by operator id and then by name.
type Profile map[int]map[string]int64

// Receipt is what the Write with an operator id has stored on one node.
type Receipt struct {
	Operator int
	*block.Receipt
}

// Attempt is a running Spec. Its methods are safe for concurrent use, and are called from outside the pool.
type Attempt struct {
	node     *Node
	workload *workload.Query
	pool     *pipeline.Pool
	spec     Spec
	env      *function.Env
	cancel   context.CancelCauseFunc
	account  *memory.Account
	registry *dynfilter.Registry
	stats    map[int]*pipeline.Stats
	// splits gives, for each operator, this node's place among those that run it.
	splits  map[int]scan.Split
	movable map[int]*movableScan
	// outputs has the fragments that run here and send to receivers.
	outputs map[plan.FragmentID]*producer
	// fragments is the plan's, and then those of addStandbyExchanges.
	fragments []plan.Fragment
	// choices is by the fragment of an adaptive exchange, and probes has that of each adaptive join's probe side.
	choices map[plan.FragmentID]*exchange.Choice
	probes  map[*plan.Join]plan.FragmentID
	scope   *scope

	mu       sync.Mutex
	closed   bool
	running  sync.WaitGroup
	receipts []Receipt
}

// Start readies an attempt, which ends with ctx. The caller must close it.
func (n *Node) Start(ctx context.Context, spec Spec) *Attempt {
	ctx, cancel := context.WithCancelCause(ctx)
	share := spec.Workload
	if share == nil {
		share = n.Workloads.Open(&spec.Facts)
	}
	a := &Attempt{
		node: n, workload: share, pool: share.Pool.Until(ctx.Done()), spec: spec, cancel: cancel,
		env:     &function.Env{Facts: spec.Facts, Context: ctx, Session: spec.Session, Objects: spec.Objects},
		account: share.Memory.Child("the query", spec.Facts.Settings.QueryMemoryLimit),
		stats:   map[int]*pipeline.Stats{}, splits: map[int]scan.Split{}, movable: map[int]*movableScan{}, outputs: map[plan.FragmentID]*producer{},
		fragments: slices.Clip(spec.Fragments), choices: map[plan.FragmentID]*exchange.Choice{}, probes: map[*plan.Join]plan.FragmentID{},
	}
	a.env.Yield = a.pool.YieldIfPreempted
	a.registry = dynfilter.NewRegistry(spec.Fragments, spec.Self, spec.Facts.Settings.DynamicFilterStyle, a.account, a.publish)
	var roots []plan.Node
	for _, fragment := range spec.Fragments {
		if place := slices.Index(fragment.Peers, spec.Self); place >= 0 {
			roots = append(roots, fragment.Root)
			plan.Walk(fragment.Root, func(node plan.Node) {
				a.stats[node.Info().ID], a.splits[node.Info().ID] = &pipeline.Stats{}, scan.Split{Place: place, Of: len(fragment.Peers)}
				if table, ok := node.(*plan.Scan); ok && table.Movable {
					a.movable[table.ID] = newMovableScan(fragment.Peers, place)
				}
			})
		}
	}
	a.scope = a.newScope(nil, roots...)
	for id, fragment := range spec.Fragments {
		if root, sends := fragment.Root.(*plan.Exchange); sends {
			a.addExchange(plan.FragmentID(id), root, fragment.Peers)
		}
	}
	a.addStandbyExchanges()
	return a
}

func (a *Attempt) addExchange(id plan.FragmentID, root *plan.Exchange, senders []plan.Peer) {
	if root.Adaptive {
		a.choices[id] = &exchange.Choice{}
	}
	if !slices.Contains(senders, a.spec.Self) {
		return
	}
	p := a.scope.newProducer(root, root.Input, spill.Exchange, len(root.Receivers))
	p.task.Stats.Add("rows_sent", 0)
	p.task.Stats.Add("bytes_sent", 0)
	if root.Adaptive {
		p.fill(p.queue.AdaptiveSink(root, len(senders), a.choices[id]))
	} else {
		p.fill(p.queue.Sink(root, len(senders)))
	}
	a.outputs[id] = p
}

// Columns returns the types of the rows that a fragment sends.
func (a *Attempt) Columns(fragment plan.FragmentID) []types.Type {
	return plan.Types(a.fragments[fragment].Root.Columns())
}

// Result runs fragment 0. It calls emit for one batch at a time, which is borrowed; emit may block.
func (a *Attempt) Result(emit func(*vector.Batch) error) error {
	var turn sync.Mutex
	localSink := pipeline.Push(func(b *vector.Batch) error {
		return a.pool.Block(func() error {
			turn.Lock()
			defer turn.Unlock()
			return emit(b)
		})
	})
	return a.guard(func() error {
		return a.pool.Do(func() error {
			return a.scope.input(a.spec.Fragments[0].Root, nil)(func(*pipeline.Worker) pipeline.LocalSink { return localSink })
		})
	})
}

// Serve gives send the rows that a fragment has for a receiver, starting it if need be.
// A batch may be of any length, and is borrowed. If ctx ends, the rest are dropped.
// hashed says that the fragment's exchange is adaptive, and has not broadcast all its rows.
func (a *Attempt) Serve(ctx context.Context, fragment plan.FragmentID, to plan.Peer, send func(*vector.Batch) (bytes int, _ error)) (hashed bool, err error) {
	err = a.guard(func() error {
		p, reader := a.readerOf(fragment, to)
		return p.source(reader)(ctx, func(pinned exchange.PinnedBatch) error {
			defer pinned.Release()
			bytes, err := send(pinned.Rows)
			p.task.Stats.Add("rows_sent", int64(pinned.Rows.Len))
			p.task.Stats.Add("bytes_sent", int64(bytes))
			return err
		})
	})
	choice := a.choices[fragment]
	return choice != nil && choice.Hashed(), err
}

// Decline says that a receiver will never ask for a fragment's rows.
func (a *Attempt) Decline(fragment plan.FragmentID, to plan.Peer) error {
	return a.guard(func() error {
		p, reader := a.readerOf(fragment, to)
		p.decline(reader)
		return nil
	})
}

// Deliver takes a report on a dynamic filter from another node.
func (a *Attempt) Deliver(report []byte) error {
	return a.guard(func() error { return a.registry.Deliver(report) })
}

// Close stops whatever still runs, and frees everything.
func (a *Attempt) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.cancel(errEnded)
	a.running.Wait()
	a.scope.close()
	a.account.Close()
	if a.spec.Workload == nil {
		a.workload.Close()
	}
}

// Receipts returns those of the writes that have ended here. Their files are the caller's to commit or discard.
func (a *Attempt) Receipts() []Receipt {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.receipts
}

// PeakMemory returns the most bytes that the attempt has held at once.
func (a *Attempt) PeakMemory() int64 { return a.account.Peak() }

// Times returns what the plan has had of this node's workers so far.
func (a *Attempt) Times() pipeline.Times { return a.pool.Times() }

var errEnded = sqlerr.New(sqlerr.QueryCanceled, "the query has ended")

func (a *Attempt) readerOf(fragment plan.FragmentID, to plan.Peer) (*producer, int) {
	receivers := a.fragments[fragment].Root.(*plan.Exchange).Receivers
	return a.outputs[fragment], slices.Index(receivers, to)
}

// receives reports whether any of a fragment's rows can be for this node.
func (a *Attempt) receives(fragment plan.FragmentID) bool {
	return slices.Contains(a.fragments[fragment].Root.(*plan.Exchange).Receivers, a.spec.Self)
}

// guard runs work unless the attempt is closed, and keeps it open until work returns.
func (a *Attempt) guard(work func() error) (err error) {
	if !a.enter() {
		return errEnded
	}
	defer a.running.Done()
	defer sqlerr.Recover(&err)
	return work()
}

func (a *Attempt) enter() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.running.Add(1)
	}
	return !a.closed
}

// background runs work on a goroutine of its own. Its failure fails the attempt.
func (a *Attempt) background(work func() error) {
	if !a.enter() {
		return
	}
	go func() {
		defer a.running.Done()
		if err := a.guard(work); err != nil && !errors.Is(err, errEnded) {
			a.cancel(err)
		}
	}()
}

func (a *Attempt) publish(to plan.Peer, report []byte) {
	a.background(func() error { return a.spec.Peers.Publish(a.env.Context, to, report) })
}
