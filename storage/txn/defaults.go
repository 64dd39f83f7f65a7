package txn

import (
	"context"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// Configure stores a default, or with reset removes it, or all of its role and database if it has no name.
func (t *Txn) Configure(d catalog.Default, reset bool) error {
	action := "set a default for " + d.Name
	if reset {
		action = "reset defaults"
	} else if d.Name == settings.WorkloadGroupName {
		if err := t.RequireFormat(workloadFormat, "a workload group"); err != nil {
			return err
		}
	}
	return t.addSteps(step{Change: state.Change{Configure: &state.DefaultChange{Default: d, Reset: reset}}, action: action})
}

// Defaults returns the stored defaults of every role and database.
func (t *Txn) Defaults() []catalog.Default { return t.working.LiveDefaults() }

// SystemSettings returns what ALTER SYSTEM had set as of the transaction's snapshot.
func (t *Txn) SystemSettings() settings.System { return t.base.SystemSettings() }

// SystemSettings returns what ALTER SYSTEM has set, on any node.
func (m *Manager) SystemSettings(ctx context.Context) (settings.System, error) {
	s, err := m.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return s.SystemSettings(), nil
}

// KnownSystemSettings is SystemSettings as far as this node has read the log.
func (m *Manager) KnownSystemSettings() settings.System { return m.Head().SystemSettings() }
