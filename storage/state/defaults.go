package state

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
)

// DefaultChange sets a default or removes it. Without a name it removes all those of its role and database.
type DefaultChange struct {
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

// configure conflicts only with the drop of a workload group that it names. Of two values for one setting, the later stands.
func (s *Snapshot) configure(c *DefaultChange) error {
	if c.Name == settings.WorkloadGroupName && !c.Reset {
		if err := s.CheckWorkloadGroup(c.Value); err != nil {
			return err
		}
	}
	all := slices.DeleteFunc(s.LiveDefaults(), func(d catalog.Default) bool {
		return d.Role == c.Role && d.Database == c.Database && (d.Name == c.Name || c.Name == "")
	})
	if !c.Reset {
		all = append(all, c.Default)
	}
	s.defaults = newDefaults(all)
	return nil
}

// LiveDefaults returns a copy without those of roles and databases that have been dropped.
func (s *Snapshot) LiveDefaults() []catalog.Default {
	gone := func(id catalog.ID) bool { return id != 0 && s.Get(id) == nil }
	return slices.DeleteFunc(slices.Clone(s.defaults.all), func(d catalog.Default) bool { return gone(d.Role) || gone(d.Database) })
}

// SystemSettings returns what ALTER SYSTEM has set.
func (s *Snapshot) SystemSettings() settings.System { return s.defaults.system }
