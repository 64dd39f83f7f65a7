package txn

import (
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/storage/state"
)

// workloadFormat is the first that has workload groups.
const workloadFormat = 2

// ChangeWorkloadGroup creates, alters or drops one.
func (t *Txn) ChangeWorkloadGroup(c state.WorkloadChange) error {
	if err := t.RequireFormat(workloadFormat, "a workload group"); err != nil {
		return err
	}
	verb := "alter"
	if c.Create {
		verb = "create"
	} else if c.Drop {
		verb = "drop"
	}
	return t.addSteps(step{Change: state.Change{Workload: &c}, action: verb + " workload group " + c.Name})
}

// WorkloadGroups returns those that the transaction sees.
func (t *Txn) WorkloadGroups() []settings.WorkloadGroup { return t.working.WorkloadGroups() }

// CheckWorkloadGroup fails with 42704 unless the transaction sees one by the name.
func (t *Txn) CheckWorkloadGroup(name string) error { return t.working.CheckWorkloadGroup(name) }

// WorkloadGroup returns one as far as this node has read the log. The default stands in for one that has been dropped.
func (m *Manager) WorkloadGroup(name string) settings.WorkloadGroup {
	head := m.Head()
	group, exists := head.WorkloadGroup(name)
	if !exists {
		group, _ = head.WorkloadGroup(settings.DefaultGroup)
	}
	return group
}
