package coordinator

import (
	"context"
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/placement"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/distribute"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// layout is a plan spread over the nodes of one attempt.
type layout struct {
	nodes []member.Member
	self  plan.Peer
	// workers is how many of the nodes share the scans. That is all but a coordinator from another node group, which comes last.
	workers   int
	fragments []plan.Fragment
	// shares is by peer, then by the scan's operator id. It lacks the scans that run on one node.
	shares []map[int][]plan.Share
	// pruned counts the blocks that no node is told of.
	pruned map[*plan.Scan]scan.Volume
}

// prunedScans holds, for each scan whose segments the coordinator has opened, the blocks that pruning kept.
type prunedScans map[*plan.Scan]keptBlocks

type keptBlocks struct {
	blocks  []placement.Block
	indexes map[*catalog.Segment]*block.Index
	volume  scan.Volume
}

func (c *Coordinator) layOut(ctx context.Context, env *function.Env, q *plan.Query, nodes []member.Member) (*layout, error) {
	ids, root := *q.IDs, plan.CopyTree(q.Root)
	self := c.config.Members.Self()
	l := &layout{nodes: nodes, self: position(nodes, self.ID), workers: len(nodes), pruned: map[*plan.Scan]scan.Volume{}}
	scans, outside := scansOf(root), l.self < 0
	switch {
	case outside && len(scans) == 0 && !contains(root, readsSharedFiles):
		return c.layOut(ctx, env, q, []member.Member{self})
	case len(nodes) == 0:
		return nil, errNoWorkers(env.Group)
	case outside:
		l.nodes, l.self = append(slices.Clone(nodes), self), plan.Peer(len(nodes))
	}
	if env.Settings.EnableBlockPruning {
		for _, node := range scans {
			kept := scan.PruneTablets(node)
			l.pruned[node] = scan.VolumeOf(node.Contents().Segments...).Minus(scan.VolumeOf(kept.Segments...))
			node.Source = &plan.Stored{Table: node.Table(), Contents: kept}
		}
	}
	opened, err := c.pruneBlocks(ctx, &env.Settings, scans, len(nodes))
	if err != nil {
		return nil, err
	}
	if !outside && opened.isSmall(&env.Settings, scans) && !contains(root, readsSharedFiles) && !contains(root, distribute.IsLargeUpsert) {
		l.nodes, l.self, l.workers = []member.Member{self}, 0, 1
	}
	cluster := distribute.Cluster{Size: l.workers, Coordinator: l.self}
	cluster.IsOrdered = func(node *plan.Scan, key catalog.Column) bool { return opened.isOrdered(node, key, cluster.Size) }
	distributed := distribute.Query(env, &plan.Query{Root: root, IDs: &ids, Sampler: q.Sampler}, cluster)
	ranged := opened.sharesByRange(distributed.Ranged, cluster.Size)
	l.fragments = distributed.Fragments
	if len(l.nodes) > 1 && !slices.ContainsFunc(l.fragments, l.involvesPeers) {
		return c.layOut(ctx, env, q, []member.Member{self})
	}
	for range l.nodes {
		l.shares = append(l.shares, map[int][]plan.Share{})
	}
	for _, fragment := range l.fragments {
		for _, node := range scansOf(fragment.Root) {
			choice := "local"
			if l.involvesPeers(fragment) {
				choice = l.assign(node, distributed.Routes[node], ranged[node], opened, env.Settings.AutoBlockShuffleThreshold)
				node.Movable = env.Settings.EnableAdaptiveExecution && distributed.Routes[node] == nil && ranged[node] == nil
				c.config.Logger.Debug("assigned a scan", "table", node.Table().Name, "assignment", choice)
			}
			if !node.Concealed { // the choice goes by the number of blocks
				node.Notes = append(node.Notes, "assignment: "+choice)
			}
		}
	}
	if cluster.Size > distribute.LeastWidth {
		l.narrowBroadcasts()
	}
	return l, nil
}

func (l *layout) involvesPeers(f plan.Fragment) bool { return len(f.Peers) > 1 || f.Peers[0] != l.self }

func readsSharedFiles(node plan.Node) bool {
	scan, ok := node.(*plan.Scan)
	return ok && scan.Table() == nil && scan.Source.Shared()
}

func contains(root plan.Node, test func(plan.Node) bool) (found bool) {
	plan.Walk(root, func(node plan.Node) { found = found || test(node) })
	return found
}

// scansOf returns those of stored tables.
func scansOf(root plan.Node) (scans []*plan.Scan) {
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok && scan.Table() != nil {
			scans = append(scans, scan)
		}
	})
	return scans
}

// isSmall reports whether the scans are known to read too few blocks to be worth distributing.
func (s prunedScans) isSmall(values *settings.Values, scans []*plan.Scan) bool {
	blocks := 0
	for _, node := range scans {
		if kept, opened := s[node]; opened {
			blocks += len(kept.blocks)
		} else {
			blocks += node.Contents().Blocks
		}
	}
	return values.LocalExecutionMaxBlocks > 0 && blocks <= values.LocalExecutionMaxBlocks
}

// pruneBlocks opens and prunes the scans that will be assigned block by block. It does nothing for a query that is local anyway.
func (c *Coordinator) pruneBlocks(ctx context.Context, values *settings.Values, scans []*plan.Scan, nodes int) (prunedScans, error) {
	opened := prunedScans{}
	if nodes == 1 || opened.isSmall(values, scans) {
		return opened, nil
	}
	for _, node := range scans {
		if !placement.SplitsSegments(len(node.Contents().Segments), nodes, values.AutoBlockShuffleThreshold) {
			continue
		}
		kept := keptBlocks{indexes: map[*catalog.Segment]*block.Index{}}
		segments := slices.DeleteFunc(slices.Clone(node.Contents().Segments), func(segment *catalog.Segment) bool {
			return values.EnableBlockPruning && !scan.MayMatch(node, segment)
		})
		c.config.Blocks.OpenAll(ctx, segments)
		for _, segment := range segments {
			index, err := c.config.Blocks.Index(ctx, segment)
			if err != nil {
				return nil, err
			}
			kept.indexes[segment] = index
			places := vector.AllRows(len(index.Blocks))
			if values.EnableBlockPruning {
				places = scan.Prune(node, index)
			}
			kept.volume = kept.volume.Plus(scan.VolumeAt(index, places...))
			for _, place := range places {
				kept.blocks = append(kept.blocks, placement.Block{Segment: segment, Place: place, Number: index.Blocks[place].Number})
			}
		}
		opened[node] = kept
	}
	return opened, nil
}

// names identifies the nodes to placement. Unlike its id, a node's name can outlast a restart, as its disk cache does.
func (l *layout) names() []string {
	names := make([]string, l.workers)
	for i, node := range l.nodes[:l.workers] {
		names[i] = node.Name
	}
	return names
}

// assign gives every node its share of a scan, and returns the choice with its reason.
func (l *layout) assign(node *plan.Scan, route []plan.Peer, ranged [][]plan.Share, opened prunedScans, threshold int) (choice string) {
	segments, nodes := node.Contents().Segments, l.workers
	var shares [][]plan.Share
	switch kept, byBlock := opened[node]; {
	case route != nil:
		shares, choice = placement.ByBucket(segments, route, nodes), "bucket (an operator relies on the table's distribution)"
	case ranged != nil:
		if byBlock {
			l.pruned[node] = l.pruned[node].Plus(scan.VolumeOf(segments...).Minus(kept.volume))
		}
		shares, choice = ranged, "range (an operator relies on the table's order)"
	case byBlock:
		l.pruned[node] = l.pruned[node].Plus(scan.VolumeOf(segments...).Minus(kept.volume))
		shares, choice = placement.ByBlock(node.Table().ID, kept.blocks, l.names()), fmt.Sprintf("block (segments: %d < %d nodes × %d)", len(segments), nodes, threshold)
	default:
		shares, choice = placement.BySegment(node.Table().ID, segments, l.names()), fmt.Sprintf("segment (segments: %d ≥ %d nodes × %d)", len(segments), nodes, threshold)
	}
	for peer := range shares {
		l.shares[peer][node.ID] = shares[peer]
	}
	return choice
}
