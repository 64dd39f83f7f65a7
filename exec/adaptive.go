package exec

import (
	"slices"

	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
)

// An adaptive join learns at the end of its build whether every node has all of the build's rows. If so the
// probe side stays where it is; if not, it is hashed. So that side is always the input of an exchange, which
// the join may take for itself. A plan that expects a broadcast has no such exchange, and is given one here.

// addStandbyExchanges numbers those exchanges after the plan's fragments, alike on every node.
func (a *Attempt) addStandbyExchanges() {
	for _, fragment := range a.spec.Fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			join, ok := node.(*plan.Join)
			if !ok || !join.Adaptive {
				return
			}
			if a.buildExchange(join).Kind != plan.Broadcast {
				a.probes[join] = join.Left.(*plan.Receive).From
				return
			}
			root := &plan.Exchange{Unary: plan.Over(join.Left), Kind: plan.Hash, Route: fragment.Peers, Receivers: fragment.Peers, Split: join.Split}
			for _, key := range join.Keys {
				root.Keys = append(root.Keys, key.Left)
			}
			id := plan.FragmentID(len(a.fragments))
			a.fragments, a.probes[join] = append(a.fragments, plan.Fragment{Root: root, Peers: fragment.Peers}), id
			if slices.Contains(fragment.Peers, a.spec.Self) {
				p := a.scope.newProducer(join, join.Left, spill.Exchange, len(fragment.Peers))
				p.sink, a.outputs[id] = p.queue.Sink(root, len(fragment.Peers)), p
			}
		})
	}
}

// buildExchange returns the exchange whose rows are a join's right side, or nil.
func (a *Attempt) buildExchange(join *plan.Join) *plan.Exchange {
	if receive, ok := join.Right.(*plan.Receive); ok {
		return a.fragments[receive.From].Root.(*plan.Exchange)
	}
	return nil
}

// adaptiveJoin is one node's run of an adaptive join.
type adaptiveJoin struct {
	*operator
	node   *plan.Join
	probe  plan.FragmentID
	choice *exchange.Choice
	// stays says that the probe side is not to be exchanged. It starts as planned.
	stays, built, probed bool
}

func (o *operator) adapt(node *plan.Join) *adaptiveJoin {
	return &adaptiveJoin{
		operator: o, node: node, probe: o.s.probes[node],
		choice: o.s.choices[node.Right.(*plan.Receive).From], stays: o.s.buildExchange(node).Kind == plan.Broadcast,
	}
}

// right runs the build side. If that fails it does so on every node, and they all keep to the plan.
func (j *adaptiveJoin) right(out pipeline.Sink) error {
	err := j.s.input(j.node.Right, j.task.Stats)(j.choice.Count(out))
	j.built = true
	if err == nil {
		j.followBuild()
	}
	if j.stays {
		j.s.hasWholeBuild(j.node)
	}
	return err
}

func (j *adaptiveJoin) followBuild() {
	if whole := !j.choice.Hashed(); whole != j.stays {
		j.stays = whole
		j.task.Stats.Add("adapted", 1)
	}
}

// left runs the probe side. It may do so during the build, once some of that has been hashed.
func (j *adaptiveJoin) left(out pipeline.Sink) error {
	j.probed = true
	if !j.built {
		j.followBuild()
	}
	if j.stays {
		subplan, err := j.s.outputs[j.probe].claim()
		if err != nil {
			return err
		}
		return j.s.input(subplan, j.task.Stats)(out)
	}
	if int(j.probe) < len(j.s.spec.Fragments) {
		return j.s.input(j.node.Left, j.task.Stats)(out)
	}
	task := j.s.newTask(j.node)
	defer closeTask(task)
	return j.s.receive(task, &plan.Receive{From: j.probe}, out)
}

// close forgoes the probe side, unless it has been run.
func (j *adaptiveJoin) close() {
	switch {
	case j.probed:
	case j.stays && j.err == nil:
		if subplan, err := j.s.outputs[j.probe].claim(); err == nil {
			j.s.forgo(subplan)
		}
	default:
		j.s.declineAll(j.probe)
	}
}

// hasWholeBuild spares a join's filters the wait for other nodes, which have the same keys.
func (a *Attempt) hasWholeBuild(join *plan.Join) {
	for _, filter := range join.Filters {
		a.registry.Entry(filter.ID).SetWhole()
	}
}
