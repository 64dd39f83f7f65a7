package exec

import (
	"context"

	"github.com/shoaldb/shoal/exec/aggregate"
	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/join"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/exec/window"
	"github.com/shoaldb/shoal/exec/write"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/invariants"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/storage/block"
)

// input returns the function that runs a subplan for the operator whose stats are consumer.
func (s *scope) input(node plan.Node, consumer *pipeline.Stats) pipeline.Input {
	return func(out pipeline.Sink) error {
		task := s.newTask(node)
		defer closeTask(task)
		if invariants.Enabled {
			name, _ := node.Heading(false)
			out = pipeline.Checked(name, plan.Types(node.Columns()), out)
		}
		o := &operator{s: s, task: task, out: pipeline.Bounded(pipeline.Metered(task, consumer, out))}
		defer o.forgoUnread()
		node.Accept(o)
		return o.err
	}
}

// operator is the plan.Visitor that runs one node.
type operator struct {
	s    *scope
	task *pipeline.Task
	out  pipeline.Sink
	// unread has a place for each input, which becomes nil when that is run.
	unread []*plan.Node
	err    error
}

// input returns the function that runs a subplan, which the operator may choose not to call.
func (o *operator) input(subplan plan.Node) pipeline.Input {
	unread := new(subplan)
	o.unread = append(o.unread, unread)
	return func(out pipeline.Sink) error {
		*unread = nil
		return o.s.input(subplan, o.task.Stats)(out)
	}
}

func (o *operator) inputs(subplans []plan.Node) (all []pipeline.Input) {
	for _, subplan := range subplans {
		all = append(all, o.input(subplan))
	}
	return all
}

func (o *operator) forgoUnread() {
	for _, subplan := range o.unread {
		if *subplan != nil {
			o.s.forgo(*subplan)
		}
	}
}

func (o *operator) VisitScan(node *plan.Scan) {
	if node.Table() == nil {
		o.err = scan.RunFeed(o.task, node, scan.Outside{Files: o.s.node.Files, Split: o.s.splits[node.ID], Load: o.s.spec.Load}, o.s.registry, o.out)
		return
	}
	o.err = o.scanTable(node)
}

func (o *operator) VisitValues(node *plan.Values) {
	o.err = stream.Values(o.task, node, o.out)
}

func (o *operator) VisitReceive(node *plan.Receive) {
	o.err = o.s.receive(o.task, node, o.out)
}

func (o *operator) VisitSharedScan(node *plan.SharedScan) {
	o.err = o.s.readShared(o.task, node, o.out)
}

func (o *operator) VisitFilter(node *plan.Filter) {
	o.err = stream.Filter(o.task, node, o.input(node.Input), o.out)
}

func (o *operator) VisitProject(node *plan.Project) {
	o.err = stream.Project(o.task, [][]*expr.Expr{node.Values}, node.Input.Columns(), o.input(node.Input), o.out)
}

func (o *operator) VisitExpand(node *plan.Expand) {
	o.err = stream.Project(o.task, node.Projections, node.Input.Columns(), o.input(node.Input), o.out)
}

func (o *operator) VisitUnnest(node *plan.Unnest) {
	o.err = stream.Unnest(o.task, node, o.input(node.Input), o.out)
}

func (o *operator) VisitLimit(node *plan.Limit) {
	o.err = stream.Limit(o.task, node, o.input(node.Input), o.out)
}

func (o *operator) VisitUnion(node *plan.Union) {
	o.err = stream.Union(o.inputs(node.Branches), o.out)
}

func (o *operator) VisitFinishFirst(node *plan.FinishFirst) {
	o.err = stream.FinishFirst(o.inputs(node.Before), o.input(node.Last), o.out)
}

func (o *operator) VisitOrdinality(node *plan.Ordinality) {
	o.err = stream.Ordinality(o.input(node.Input), o.out)
}

func (o *operator) VisitNextValues(node *plan.NextValues) {
	o.err = stream.NextValues(o.task, node, o.s.spec.Sequences, o.input(node.Input), o.out)
}

func (o *operator) VisitJoin(node *plan.Join) {
	defer o.s.abandonFilters(node)
	o.task.Place, o.task.Places = o.s.splits[node.ID].Place, o.s.splits[node.ID].Of
	if node.Adaptive {
		j := o.adapt(node)
		defer j.close()
		o.err = join.Run(o.task, node, o.s.registry, join.Inputs{Left: j.left, Right: j.right, LeftIsReady: j.choice.Hashed}, o.out)
		return
	}
	if build := o.s.buildExchange(node); build != nil && build.Kind == plan.Broadcast {
		o.s.hasWholeBuild(node)
	}
	o.err = join.Run(o.task, node, o.s.registry, join.Inputs{Left: o.input(node.Left), Right: o.input(node.Right)}, o.out)
}

func (o *operator) VisitAggregate(node *plan.Aggregate) {
	o.err = aggregate.Run(o.task, node, o.input(node.Input), o.out)
}

func (o *operator) VisitSort(node *plan.Sort) {
	o.err = sort.Run(o.task, node, o.s.registry, o.input(node.Input), o.out)
}

func (o *operator) VisitWrite(node *plan.Write) {
	var receipt *block.Receipt
	receipt, o.err = write.Run(o.task, node, o.s.node.Store, o.input(node.Input), o.out)
	if receipt != nil {
		o.s.mu.Lock()
		defer o.s.mu.Unlock()
		o.s.receipts = append(o.s.receipts, Receipt{node.ID, receipt})
	}
}

func (o *operator) VisitWindow(node *plan.Window) {
	o.err = window.Run(o.task, node, o.input(node.Input), o.out)
}

// VisitWith runs only the body. The producer starts when a SharedScan first reads it.
func (o *operator) VisitWith(node *plan.With) {
	o.err = o.input(node.Body)(o.out)
}

func (o *operator) VisitRecursive(node *plan.Recursive) {
	o.err = o.s.runRecursive(o.task, node, o.out)
}

func (o *operator) VisitExchange(*plan.Exchange) {
	panic("exec: an Exchange is the sink of its fragment's producer, and no operator's input")
}

func (s *scope) receive(task *pipeline.Task, node *plan.Receive, out pipeline.Sink) error {
	if !s.receives(node.From) {
		return nil
	}
	var sources []exchange.Source
	for _, peer := range s.fragments[node.From].Peers {
		if peer == s.spec.Self {
			p, reader := s.readerOf(node.From, peer)
			sources = append(sources, p.source(reader))
			continue
		}
		sources = append(sources, func(ctx context.Context, lend func(exchange.PinnedBatch) error) error {
			hashed, err := s.spec.Peers.Pull(ctx, peer, node.From, task.Account, lend)
			if hashed {
				s.choices[node.From].SetHashed()
			}
			if err != nil && s.Attempt.env.Context.Err() == nil {
				// The pull may have been stopped before the peer heard of it.
				s.background(func() error { return s.spec.Peers.Decline(s.Attempt.env.Context, peer, node.From) })
			}
			return err
		})
	}
	if len(node.Order) > 0 {
		return exchange.Merge(task, node, sources, out)
	}
	return exchange.Receive(task, sources, out)
}

// readShared runs a SharedScan, wherever its rows are kept.
func (s *scope) readShared(task *pipeline.Task, node *plan.SharedScan, out pipeline.Sink) error {
	m := s.shared[node.Shared]
	if m == nil {
		return s.recursion.replay(task, node, out)
	}
	return selecting(task, node, m.subplan.Columns(), out, func(out pipeline.Sink) error {
		return exchange.Receive(task, []exchange.Source{m.source(m.readers[node])}, out)
	})
}

// selecting runs input, whose columns are all the shared ones, and passes on those that the scan reads.
func selecting(task *pipeline.Task, node *plan.SharedScan, all []expr.Column, out pipeline.Sink, input pipeline.Input) error {
	read := make([]*expr.Expr, len(node.From))
	for i, id := range node.From {
		read[i] = all[plan.Position(all, id)].Ref()
	}
	return stream.Project(task, [][]*expr.Expr{read}, all, input, out)
}
