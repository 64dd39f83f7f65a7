package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/storage/state"
)

// workloadGroup returns the session's, with its limits of now.
func (b *Backend) workloadGroup() settings.WorkloadGroup {
	return b.engine.Transactions.WorkloadGroup(b.values().WorkloadGroup)
}

func (x *Execution) changeWorkloadGroup(e *statement.ChangeWorkloadGroup) error {
	err := x.tx.store.ChangeWorkloadGroup(state.WorkloadChange{Name: e.Name, Create: e.Create, Drop: e.Drop, Options: e.Options})
	if e.Tolerant && (sqlerr.Is(err, sqlerr.DuplicateObject) || sqlerr.Is(err, sqlerr.UndefinedObject)) {
		x.Notify(bind.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", sqlerr.From(err).Message))
		return nil
	}
	return err
}

func namesWorkloadGroup(setting string) bool {
	return strings.EqualFold(setting, settings.WorkloadGroupName)
}

var errChoosesGroup = sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, settings.WorkloadGroupName)

// checkGroupChoice lets only a superuser move the session, and only into a group that exists.
func (b *Backend) checkGroupChoice(who settings.Identity, a statement.Assignment, source rightsSource) error {
	rights, err := source()
	switch {
	case err != nil:
		return err
	case !(access.Actor{Catalog: rights, ID: catalog.ID(cmp.Or(who.Role, who.SessionUser))}).IsSuperuser():
		return errChoosesGroup
	case a.Default:
		return nil
	case b.tx != nil && b.tx.store != nil && b.tx.store.CheckWorkloadGroup(a.Value) == nil:
		return nil
	}
	return b.engine.Transactions.Head().CheckWorkloadGroup(a.Value)
}

// protectedDefault refuses a change of a default workload_group to all but superusers. For their RESET ALL it returns the one that must stay, if any.
func (x *Execution) protectedDefault(stmt *statement.Configure) (*catalog.Default, error) {
	if viewOf(x.env).actor.IsSuperuser() {
		return nil, nil
	} else if namesWorkloadGroup(stmt.Name) {
		return nil, errChoosesGroup
	}
	all := x.tx.store.Defaults()
	at := slices.IndexFunc(all, func(d catalog.Default) bool {
		return d.Role == stmt.Role && d.Database == stmt.Database && namesWorkloadGroup(d.Name)
	})
	if at < 0 || stmt.Name != "" {
		return nil, nil
	}
	return &all[at], nil
}
