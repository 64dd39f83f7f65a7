package txn

import (
	"context"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
)

// configuration sets a default or removes it. Without a name it removes all those of its role and database.
type configuration struct {
	catalog.Default
	Reset bool `json:"reset,omitempty"`
}

// defaults is a snapshot's stored settings. It is immutable.
type defaults struct {
	all    []catalog.Default
	system settings.System
}

func newDefaults(all []catalog.Default) defaults {
	d := defaults{all: all, system: settings.System{}}
	for _, one := range all {
		if one.Role == 0 && one.Database == 0 {
			d.system[strings.ToLower(one.Name)] = one.Value
		}
	}
	return d
}

// configure never conflicts: of two values for one setting, the later stands.
func (s *snapshot) configure(c *configuration) error {
	all := slices.DeleteFunc(s.liveDefaults(), func(d catalog.Default) bool {
		return d.Role == c.Role && d.Database == c.Database && (d.Name == c.Name || c.Name == "")
	})
	if !c.Reset {
		all = append(all, c.Default)
	}
	s.defaults = newDefaults(all)
	return nil
}

// liveDefaults returns a copy without those of roles and databases that have been dropped.
func (s *snapshot) liveDefaults() []catalog.Default {
	gone := func(id catalog.ID) bool { return id != 0 && s.get(id) == nil }
	return slices.DeleteFunc(slices.Clone(s.defaults.all), func(d catalog.Default) bool { return gone(d.Role) || gone(d.Database) })
}

// Configure stores a default, or with reset removes it, or all of its role and database if it has no name.
func (t *Txn) Configure(d catalog.Default, reset bool) error {
	action := "set a default for " + d.Name
	if reset {
		action = "reset defaults"
	}
	return t.take(step{change: change{Configure: &configuration{d, reset}}, action: action})
}

// Defaults returns the stored defaults of every role and database.
func (t *Txn) Defaults() []catalog.Default { return t.view.liveDefaults() }

// SystemSettings returns what ALTER SYSTEM had set as of the transaction's snapshot.
func (t *Txn) SystemSettings() settings.System { return t.base.defaults.system }

// SystemSettings returns what ALTER SYSTEM has set, on any node.
func (m *Manager) SystemSettings(ctx context.Context) (settings.System, error) {
	s, err := m.latest(ctx)
	if err != nil {
		return nil, err
	}
	return s.defaults.system, nil
}

// KnownSystemSettings is SystemSettings as far as this node has read the log.
func (m *Manager) KnownSystemSettings() settings.System { return m.head.Load().defaults.system }
