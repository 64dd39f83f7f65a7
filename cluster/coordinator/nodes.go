package coordinator

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// workers returns the nodes that can run a query of a workload group: those of its node group, or else of this node's.
// This node is among them if it is in that group, even while it drains.
func (c *Coordinator) workers(group settings.WorkloadGroup, lost []member.ID) []member.Member {
	self := c.config.Members.Self()
	wanted := cmp.Or(group.NodeGroup, self.Group())
	return slices.DeleteFunc(c.config.Members.Live(), func(node member.Member) bool {
		return node.Group() != wanted || node.ID != self.ID && (node.State != member.Alive || node.Version != self.Version || slices.Contains(lost, node.ID))
	})
}

// Width returns how many nodes would share a query of a workload group, and whether this one is among them.
func (c *Coordinator) Width(group settings.WorkloadGroup) (nodes int, among bool) {
	workers := c.workers(group, nil)
	return len(workers), position(workers, c.config.Members.Self().ID) >= 0
}

func errNoWorkers(group settings.WorkloadGroup) error {
	return sqlerr.New(sqlerr.InsufficientResources, `no node of node group "%s" is alive`, group.NodeGroup).
		WithDetail(`Workload group "%s" runs its queries there.`, group.Name).WithHint("Start a node with --node-group.")
}
