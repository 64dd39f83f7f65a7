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
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// input returns the function that runs a subplan for the operator whose stats are consumer.
func (s *scope) input(node plan.Node, consumer *pipeline.Stats) pipeline.Input {
	return func(out pipeline.Sink) error {
		task := s.newTask(node)
		defer closeTask(task)
		out = pipeline.Metered(task, consumer, out)
		switch node := node.(type) {
		case *plan.With:
			return s.input(node.Body, task.Stats)(out)
		case *plan.Recursive:
			return s.runRecursive(task, node, out)
		}
		inputs, skipped := s.inputsOf(node, task.Stats)
		defer func() {
			for _, subplan := range skipped {
				if subplan != nil {
					s.forgo(subplan)
				}
			}
		}()
		return s.operate(task, node, inputs, out)
	}
}

// inputsOf also returns the subplans of the inputs. Each becomes nil when its input is run.
func (s *scope) inputsOf(node plan.Node, consumer *pipeline.Stats) (inputs []pipeline.Input, subplans []plan.Node) {
	for i, place := range node.Inputs() {
		subplans = append(subplans, *place)
		inputs = append(inputs, func(out pipeline.Sink) error {
			subplans[i] = nil
			return s.input(*place, consumer)(out)
		})
	}
	return inputs, subplans
}

func (s *scope) operate(task *pipeline.Task, node plan.Node, inputs []pipeline.Input, out pipeline.Sink) error {
	switch node := node.(type) {
	case *plan.Scan:
		return scan.Run(task, node, s.sharesOf(node), s.node.Blocks, s.board, out)
	case *plan.Values:
		return stream.Values(task, node, out)
	case *plan.External:
		if node.Files != nil {
			return scan.Files(task, node, s.node.Files, s.turns[node.ID], out)
		}
		return stream.External(task, node, out)
	case *plan.Receive:
		return s.receive(task, node, out)
	case *plan.SharedScan:
		return s.readShared(task, node, out)
	case *plan.Filter:
		return stream.Filter(task, node, inputs[0], out)
	case *plan.Project:
		return stream.Project(task, [][]*expr.Expr{node.Values}, node.Input.Columns(), inputs[0], out)
	case *plan.Expand:
		return stream.Project(task, node.Projections, node.Input.Columns(), inputs[0], out)
	case *plan.Unnest:
		return stream.Unnest(task, node, inputs[0], out)
	case *plan.Limit:
		return stream.Limit(task, node, inputs[0], out)
	case *plan.Union:
		return stream.Union(inputs, out)
	case *plan.Join:
		defer s.abandonFilters(node)
		return join.Run(task, node, s.board, inputs[0], inputs[1], out)
	case *plan.Aggregate:
		return aggregate.Run(task, node, inputs[0], out)
	case *plan.Sort:
		return sort.Run(task, node, s.board, inputs[0], out)
	case *plan.Write:
		return write.Run(task, node, s.node.Store, inputs[0], out)
	case *plan.Window:
		return window.Run(task, node, inputs[0], out)
	}
	return sqlerr.Unsupported("the operator %T", node)
}

func (s *scope) sharesOf(node *plan.Scan) []plan.Share {
	shares, assigned := s.spec.Shares[node.ID]
	if assigned || node.Contents == nil {
		return shares
	}
	shares = make([]plan.Share, len(node.Contents.Segments))
	for i, segment := range node.Contents.Segments {
		shares[i] = plan.Share{Segment: segment, Whole: true}
	}
	return shares
}

func (s *scope) receive(task *pipeline.Task, node *plan.Receive, out pipeline.Sink) error {
	var sources []exchange.Source
	for _, peer := range s.spec.Fragments[node.From].Peers {
		if peer == s.spec.Self {
			p, reader := s.readerOf(node.From, peer)
			sources = append(sources, p.source(reader))
			continue
		}
		sources = append(sources, func(ctx context.Context, lend func(exchange.Loan) error) error {
			err := s.spec.Peers.Pull(ctx, peer, node.From, task.Account, lend)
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
