package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

var checkOptions = map[pg.ViewCheckOption]catalog.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: catalog.LocalCheck, pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CascadedCheck,
}

// optionsOfView reads those of CREATE VIEW.
func (b *binder) optionsOfView(view *catalog.View, n *pg.ViewStmt) error {
	list := n.Options
	if check := checkOptions[n.WithCheckOption]; check != "" {
		list = append(slices.Clip(list), pg.MakeSimpleDefElemNode("check_option", pg.MakeStrNode(string(check)), parse.Nowhere))
	}
	return b.setViewOptions(view, list)
}

// alterViewOptions binds SET (...) or RESET (...) on a copy of a view.
func (b *binder) alterViewOptions(view *catalog.View, n *pg.AlterTableCmd) error {
	if n.Subtype == pg.AlterTableType_AT_SetRelOptions {
		return b.setViewOptions(view, n.Def.GetList().Items)
	}
	for _, node := range n.Def.GetList().Items {
		switch option := node.GetDefElem(); {
		case option.Arg != nil:
			return sqlerr.New(sqlerr.SyntaxError, "RESET must not include values for parameters")
		case option.Defname == "security_barrier":
			view.Options.SecurityBarrier = nil
		case option.Defname == "security_invoker":
			view.Options.SecurityInvoker = nil
		case option.Defname == "check_option":
			view.Options.CheckOption = ""
		}
	}
	return nil
}

func (b *binder) setViewOptions(view *catalog.View, list []*pg.Node) error {
	options, err := parse.ReadOptions(list)
	for i := 0; err == nil && i < len(options); i++ {
		switch option := options[i]; {
		case slices.ContainsFunc(options[:i], func(earlier parse.Option) bool { return earlier.Name == option.Name }):
			err = sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.Name)
		case option.Name == "security_barrier":
			view.Options.SecurityBarrier, err = viewSwitch(option)
		case option.Name == "security_invoker":
			view.Options.SecurityInvoker, err = viewSwitch(option)
		case option.Name == "check_option":
			err = b.setCheckOption(view, option.Value)
		default:
			err = sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized parameter "%s"`, option.Name)
		}
	}
	return err
}

func viewSwitch(option parse.Option) (*bool, error) {
	on, err := option.Boolean()
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, option.Name, option.Value)
	}
	return &on, nil
}

// setCheckOption is given a view that has its query.
func (b *binder) setCheckOption(view *catalog.View, value string) error {
	view.Options.CheckOption = catalog.CheckOption(strings.ToLower(value))
	if view.Options.CheckOption != catalog.LocalCheck && view.Options.CheckOption != catalog.CascadedCheck {
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, value).
			WithDetail(`Valid values are "local" and "cascaded".`)
	}
	return b.RequireUpdatable(view)
}

// alterView binds the actions of ALTER VIEW.
func (b *binder) alterView(old *catalog.View, actions []*pg.Node) ([]statement.Step, error) {
	view := catalog.Copy(old).(*catalog.View)
	for _, node := range actions {
		var err error
		switch n := node.GetAlterTableCmd(); n.Subtype {
		case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
			err = b.alterViewOptions(view, n)
		case pg.AlterTableType_AT_ColumnDefault:
			err = b.changeViewDefault(view, n)
		default:
			err = sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, actionName(n), view.Name.Name).
				WithDetail("This operation is not supported for views.")
		}
		if err != nil {
			return nil, err
		}
	}
	return []statement.Step{replace(view)}, nil
}
