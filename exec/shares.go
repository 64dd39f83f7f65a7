package exec

import (
	"slices"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// movableScan is a scan whose blocks any of its peers may read.
type movableScan struct {
	backlog scan.Backlog
	// neighbours are the few that this node helps, so that the calls do not grow as the square of the nodes.
	neighbours []plan.Peer
}

const (
	mostNeighbours = 3
	// A scan that was over sooner than this does not spend a round trip on asking for more.
	worthAsking = 20 * time.Millisecond
	// Less work than this stays where it is, since another node would not have it in its cache.
	worthCeding = 200 * time.Millisecond
)

func newMovableScan(peers []plan.Peer, place int) *movableScan {
	others := slices.Concat(peers[place+1:], peers[:place])
	return &movableScan{neighbours: others[:min(len(others), mostNeighbours)]}
}

func (a *Attempt) unlessForced(least time.Duration) time.Duration {
	if a.spec.Facts.Settings.AdaptiveExecutionMode == settings.ForceSwitch {
		return 0
	}
	return least
}

// Cede gives an idle peer some blocks of a scan, if this node would be long in reaching them.
func (a *Attempt) Cede(operator int) []plan.Share {
	return a.movable[operator].backlog.Cede(a.unlessForced(worthCeding))
}

// scanTable reads this node's shares of a table, and then whatever slower nodes cede of theirs.
func (o *operator) scanTable(node *plan.Scan) error {
	movable := o.s.movable[node.ID]
	if movable == nil {
		return o.scanShares(node, o.s.sharesOf(node), &scan.Backlog{})
	}
	began := time.Now()
	err := o.scanShares(node, o.s.sharesOf(node), &movable.backlog)
	if time.Since(began) < o.s.unlessForced(worthAsking) {
		return err
	}
	for slow := movable.neighbours; len(slow) > 0 && err == nil; {
		var ceded []plan.Share
		err = o.task.Wait(pipeline.ForSender, func() (err error) {
			ceded, err = o.s.spec.Peers.TakeOver(o.task.Env.Context, slow[0], node.ID)
			return err
		})
		if len(ceded) == 0 {
			slow = slow[1:]
		} else {
			err = o.scanShares(node, ceded, &movable.backlog)
		}
	}
	return err
}

func (s *scope) sharesOf(node *plan.Scan) []plan.Share {
	shares, assigned := s.spec.Shares[node.ID]
	if assigned || node.Contents() == nil {
		return shares
	}
	shares = make([]plan.Share, len(node.Contents().Segments))
	for i, segment := range node.Contents().Segments {
		shares[i] = plan.Share{Segment: segment, Whole: true}
	}
	return shares
}

// scanShares reads first the shares that are this node's alone, and then its rows of those that others read too.
func (o *operator) scanShares(node *plan.Scan, shares []plan.Share, backlog *scan.Backlog) error {
	common := slices.IndexFunc(shares, func(share plan.Share) bool { return share.Only != nil })
	if common < 0 {
		return scan.Run(o.task, node, shares, backlog, o.s.node.Blocks, o.s.registry, o.out)
	}
	if err := o.scanShares(node, shares[:common], backlog); err != nil {
		return err
	}
	narrowed := node.Clone().(*plan.Scan)
	narrowed.Filter = expr.And(node.Filter, shares[common].Only.Condition(node))
	return scan.Run(o.task, narrowed, shares[common:], backlog, o.s.node.Blocks, o.s.registry, o.out)
}
