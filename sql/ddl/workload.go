package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// workloadGroup binds CREATE, ALTER and DROP WORKLOAD GROUP.
func (b *binder) workloadGroup(n *pg.VacuumStmt) (*statement.Statement, error) {
	if err := b.requireSuperuser("manage workload groups"); err != nil {
		return nil, err
	}
	clauses := b.Syntax().Clauses
	edit := &statement.ChangeWorkloadGroup{
		Name: settings.DefaultGroup, Options: map[string]string{}, Tolerant: clauses.Tolerant,
		Create: clauses.Command == parse.CreateWorkloadGroup, Drop: clauses.Command == parse.DropWorkloadGroup,
	}
	if len(n.Rels) > 0 {
		edit.Name = n.Rels[0].GetVacuumRelation().Relation.Relname
	}
	options, err := parse.ReadOptions(clauses.Options)
	if err != nil {
		return nil, err
	}
	trial := settings.NewWorkloadGroup(edit.Name)
	for _, option := range options {
		if _, repeated := edit.Options[option.Name]; repeated {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.Name)
		}
		if edit.Options[option.Name], err = trial.Set(option.Name, option.Value); err != nil {
			return nil, err
		}
	}
	return statement.New(string(clauses.Command), edit), nil
}
