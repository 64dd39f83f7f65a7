package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// WorkloadChange creates a workload group, drops it, or sets some of its options.
type WorkloadChange struct {
	Name    string       `json:"name"`
	Create  bool         `json:"create,omitempty"`
	Drop    bool         `json:"drop,omitempty"`
	Options groupOptions `json:"options,omitempty"`
}

// groupOptions has the text of each option that has been set, by name.
type groupOptions = map[string]string

// workloads is a snapshot's workload groups. It is immutable.
type workloads struct {
	// stored lacks a built-in group until that is altered.
	stored map[string]groupOptions
	groups map[string]settings.WorkloadGroup
}

func newWorkloads(stored map[string]groupOptions) (workloads, error) {
	w := workloads{stored, map[string]settings.WorkloadGroup{}}
	for name, options := range stored {
		group := settings.NewWorkloadGroup(name)
		for option, text := range options {
			if _, err := group.Set(option, text); err != nil {
				return w, err
			}
		}
		w.groups[name] = group
	}
	return w, nil
}

// WorkloadGroup finds one by its name.
func (s *Snapshot) WorkloadGroup(name string) (_ settings.WorkloadGroup, exists bool) {
	if group, stored := s.workloads.groups[name]; stored {
		return group, true
	}
	return settings.NewWorkloadGroup(name), settings.IsBuiltinGroup(name)
}

// WorkloadGroups returns them all, in the order of their names.
func (s *Snapshot) WorkloadGroups() (all []settings.WorkloadGroup) {
	names := slices.AppendSeq([]string{settings.DefaultGroup, settings.CompactionGroup}, maps.Keys(s.workloads.groups))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		group, _ := s.WorkloadGroup(name)
		all = append(all, group)
	}
	return all
}

// CheckWorkloadGroup fails with 42704 unless there is one by the name.
func (s *Snapshot) CheckWorkloadGroup(name string) error {
	if _, exists := s.WorkloadGroup(name); !exists {
		return sqlerr.New(sqlerr.UndefinedObject, `workload group "%s" does not exist`, name)
	}
	return nil
}

func (s *Snapshot) changeWorkload(c *WorkloadChange) (err error) {
	if err := s.checkWorkloadChange(c); err != nil {
		return err
	}
	stored, options := map[string]groupOptions{}, groupOptions{}
	maps.Copy(stored, s.workloads.stored)
	maps.Copy(options, stored[c.Name])
	maps.Copy(options, c.Options)
	stored[c.Name] = options
	if c.Drop {
		delete(stored, c.Name)
	}
	s.workloads, err = newWorkloads(stored)
	return err
}

func (s *Snapshot) checkWorkloadChange(c *WorkloadChange) error {
	missing := s.CheckWorkloadGroup(c.Name)
	switch {
	case c.Create && missing == nil:
		return sqlerr.New(sqlerr.DuplicateObject, `workload group "%s" already exists`, c.Name)
	case c.Create:
		return nil
	case !c.Drop || missing != nil:
		return missing
	case settings.IsBuiltinGroup(c.Name):
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot drop workload group "%s" because it is required by the database system`, c.Name)
	}
	for _, d := range s.LiveDefaults() {
		if d.Name != settings.WorkloadGroupName || d.Value != c.Name {
			continue
		}
		member := "every session"
		if id := cmp.Or(d.Role, d.Database); id != 0 {
			member = s.Get(id).Label()
		}
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot drop workload group "%s" because it has members`, c.Name).
			WithDetail("It is the workload_group of %s.", member)
	}
	return nil
}
