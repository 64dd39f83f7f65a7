package coordinator

import (
	"context"
	"fmt"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/placement"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/distribute"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/vector"
)

// layout is a plan spread over the nodes of one attempt.
type layout struct {
	nodes     []member.Member
	self      plan.Peer
	fragments []plan.Fragment
	// shares is by peer, then by the scan's operator id. It lacks the scans that run on one node.
	shares []map[int][]plan.Share
	// pruned counts, by operator id, the blocks that the coordinator has ruled out.
	pruned map[int]int
}

// survey is what the coordinator has learned of a scan.
type survey struct {
	// byBlock means that it has opened the segments, and kept lists their blocks that pruning leaves.
	byBlock bool
	kept    []plan.Share
	// blocks is how many the scan may read.
	blocks int
}

func (c *Coordinator) layOut(ctx context.Context, values *settings.Values, q *plan.Query, nodes []member.Member) (*layout, error) {
	ids := *q.IDs
	q = &plan.Query{Root: plan.CopyTree(q.Root), IDs: &ids}
	surveys, err := c.surveyScans(ctx, values, q.Root, len(nodes))
	if err != nil {
		return nil, err
	}
	l := &layout{nodes: nodes, self: position(nodes, c.config.Members.Self().ID), pruned: map[int]int{}}
	if surveys == nil {
		l.nodes, l.self = nodes[l.self:l.self+1], 0
	}
	l.fragments = distribute.Query(q, distribute.Cluster{Size: len(l.nodes), Coordinator: l.self}, values)
	for range l.nodes {
		l.shares = append(l.shares, map[int][]plan.Share{})
	}
	for _, fragment := range l.fragments {
		for _, node := range scansOf(fragment.Root) {
			choice := "local"
			if len(fragment.Peers) > 1 {
				choice = l.assign(node, surveys[node], values.AutoBlockShuffleThreshold)
				c.config.Logger.Debug("assigned a scan", "table", node.Table.Name, "assignment", choice)
			}
			node.Notes = append(node.Notes, "assignment: "+choice)
		}
	}
	return l, nil
}

func scansOf(root plan.Node) (scans []*plan.Scan) {
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
	})
	return scans
}

// surveyScans returns nil if the query should stay on this node.
func (c *Coordinator) surveyScans(ctx context.Context, values *settings.Values, root plan.Node, nodes int) (map[*plan.Scan]survey, error) {
	scans, blocks := scansOf(root), 0
	few := func() bool { return values.LocalExecutionMaxBlocks > 0 && blocks <= values.LocalExecutionMaxBlocks }
	for _, node := range scans {
		blocks += node.Contents.Blocks
	}
	if nodes == 1 || len(scans) == 0 || few() {
		return nil, nil
	}
	surveys := make(map[*plan.Scan]survey, len(scans))
	for _, node := range scans {
		s := survey{blocks: node.Contents.Blocks}
		if placement.SplitsSegments(len(node.Contents.Segments), nodes, values.AutoBlockShuffleThreshold) {
			var err error
			if s, err = c.prune(ctx, node, values.EnableBlockPruning); err != nil {
				return nil, err
			}
		}
		surveys[node], blocks = s, blocks-node.Contents.Blocks+s.blocks
	}
	if few() {
		return nil, nil
	}
	return surveys, nil
}

func (c *Coordinator) prune(ctx context.Context, node *plan.Scan, enabled bool) (survey, error) {
	s := survey{byBlock: true}
	for _, segment := range node.Contents.Segments {
		share := plan.Share{Segment: segment, Blocks: vector.AllRows(segment.Blocks)}
		if enabled && node.Filter != nil {
			index, err := c.config.Blocks.Index(ctx, segment)
			if err != nil {
				return s, err
			}
			share.Blocks = scan.Prune(node, index)
		}
		s.kept, s.blocks = append(s.kept, share), s.blocks+len(share.Blocks)
	}
	return s, nil
}

// assign gives every node its share of a scan, and returns the choice with its reason.
func (l *layout) assign(node *plan.Scan, s survey, threshold int) string {
	segments, nodes := node.Contents.Segments, len(l.nodes)
	var shares [][]plan.Share
	choice := fmt.Sprintf("block (%d segments < %d nodes × %d)", len(segments), nodes, threshold)
	if s.byBlock {
		shares, l.pruned[node.ID] = placement.ByBlock(s.kept, nodes), node.Contents.Blocks-s.blocks
	} else {
		shares = placement.BySegment(segments, nodes)
		choice = fmt.Sprintf("segment (%d segments ≥ %d nodes × %d)", len(segments), nodes, threshold)
	}
	for peer := range shares {
		l.shares[peer][node.ID] = shares[peer]
	}
	return choice
}
