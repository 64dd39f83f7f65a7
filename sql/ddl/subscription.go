package ddl

import (
	"regexp"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// subscriptionStatement returns nil and no error for a statement that is not about a subscription.
func (b *binder) subscriptionStatement(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_CreateSubscriptionStmt:
		return b.createSubscription(n.CreateSubscriptionStmt)
	case *pg.Node_DropSubscriptionStmt:
		return b.dropSubscription(n.DropSubscriptionStmt)
	case *pg.Node_AlterSubscriptionStmt:
		return b.alterSubscription(n.AlterSubscriptionStmt.Subname, func(e *statement.SetSubscription) error {
			return b.changeSubscription(e, n.AlterSubscriptionStmt)
		})
	}
	switch rename, owner := tree.GetRenameStmt(), tree.GetAlterOwnerStmt(); {
	case rename.GetRenameType() == pg.ObjectType_OBJECT_SUBSCRIPTION:
		return b.alterSubscription(rename.Object.GetString_().Sval, func(e *statement.SetSubscription) error {
			e.Options.Name = rename.Newname
			return nil
		})
	case owner.GetObjectType() == pg.ObjectType_OBJECT_SUBSCRIPTION: // which dumps have
		return b.alterSubscription(owner.Object.GetString_().Sval, func(*statement.SetSubscription) error {
			role, err := b.role(owner.Newowner)
			if err == nil && role != access.BootstrapSuperuser {
				return sqlerr.Unsupported("giving a subscription another owner")
			}
			return err
		})
	}
	return nil, nil
}

func (b *binder) subscriptionNamed(name string) (*catalog.Subscription, error) {
	for _, sub := range b.Host.Subscriptions() {
		if sub.Options.Database == b.Actor.Database && sub.Options.Name == name {
			return sub, nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `subscription "%s" does not exist`, name)
}

func (b *binder) createSubscription(n *pg.CreateSubscriptionStmt) (*statement.Statement, error) {
	if err := b.requireSuperuser("create subscription"); err != nil {
		return nil, err
	} else if _, err := b.subscriptionNamed(n.Subname); err == nil {
		return nil, sqlerr.New(sqlerr.DuplicateObject, `subscription "%s" already exists`, n.Subname)
	}
	given, err := subscriptionOptions(n.Options, slices.Concat(alterableOptions, []string{"connect", "enabled", "create_slot", "copy_data", "two_phase"})...)
	if err != nil {
		return nil, err
	}
	e := &statement.SetSubscription{Connection: &n.Conninfo, Options: catalog.SubscriptionOptions{Version: 1, Database: b.Actor.Database, Name: n.Subname, Slot: n.Subname}}
	o := &e.Options
	e.Connect = given.flag("connect", true)
	o.Enabled, o.CreateSlot = given.flag("enabled", e.Connect), given.flag("create_slot", e.Connect)
	if err := b.setSubscriptionOptions(o, given); err != nil {
		return nil, err
	}
	e.NewSlot = o.CreateSlot
	switch {
	case !e.Connect && (o.Enabled || o.CreateSlot):
		return nil, sqlerr.New(sqlerr.SyntaxError, "subscription with connect = false cannot be enabled or create a slot")
	case o.Slot == "" && (o.Enabled || o.CreateSlot):
		return nil, sqlerr.New(sqlerr.SyntaxError, "subscription with slot_name = NONE must also set enabled = false and create_slot = false")
	case e.Connect && !given.flag("copy_data", true):
		return nil, sqlerr.Unsupported("copy_data = false").WithDetail("The tables would differ from the source's.")
	}
	if err := addPublications(o, n.Publication); err != nil {
		return nil, err
	}
	if !b.Describing() {
		e.ID, err = b.Host.NewID(false)
	}
	return statement.New("CREATE SUBSCRIPTION", e), err
}

func (b *binder) alterSubscription(name string, change func(*statement.SetSubscription) error) (*statement.Statement, error) {
	if err := b.requireSuperuser("alter subscription"); err != nil {
		return nil, err
	}
	sub, err := b.subscriptionNamed(name)
	if err != nil {
		return nil, err
	}
	e := &statement.SetSubscription{ID: sub.ID, Options: sub.Options}
	e.Options.Version++
	e.Options.Publications = slices.Clone(e.Options.Publications)
	return statement.New("ALTER SUBSCRIPTION", e), change(e)
}

func (b *binder) changeSubscription(e *statement.SetSubscription, n *pg.AlterSubscriptionStmt) error {
	o := &e.Options
	switch n.Kind {
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SKIP:
		return sqlerr.Unsupported("skipping a transaction").WithDetail("The tables would differ from the source's.")
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_CONNECTION:
		e.Connection = &n.Conninfo
		return nil
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ENABLED:
		o.Enabled = n.Options[0].GetDefElem().Arg.GetBoolean().GetBoolval()
		if o.Enabled && o.Slot == "" {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot enable subscription that does not have a slot name").
				WithHint("Give it one with ALTER SUBSCRIPTION ... SET (slot_name = ...).")
		}
		return nil
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_OPTIONS:
		given, err := subscriptionOptions(n.Options, alterableOptions...)
		if err == nil {
			err = b.setSubscriptionOptions(o, given)
		}
		if err == nil && o.Enabled && o.Slot == "" {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot set slot_name = NONE for enabled subscription")
		}
		return err
	}
	given, err := subscriptionOptions(n.Options, "refresh", "copy_data")
	if err != nil {
		return err
	} else if !given.flag("copy_data", true) {
		return sqlerr.Unsupported("copy_data = false").WithDetail("The tables would differ from the source's.")
	} else if given.flag("refresh", true) {
		o.Refreshed, e.Connect = o.Version, o.Enabled
	}
	return changePublications(o, n)
}

func changePublications(o *catalog.SubscriptionOptions, n *pg.AlterSubscriptionStmt) (err error) {
	owned := o.Publications[0]
	switch n.Kind {
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SET_PUBLICATION:
		o.Publications = nil
		err = addPublications(o, n.Publication)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ADD_PUBLICATION:
		err = addPublications(o, n.Publication)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_DROP_PUBLICATION:
		for _, name := range parse.Words(n.Publication) {
			at := slices.Index(o.Publications, name)
			if at < 0 {
				return sqlerr.New(sqlerr.InvalidObjectDefinition, `publication "%s" is not in subscription "%s"`, name, o.Name)
			}
			o.Publications = slices.Delete(o.Publications, at, at+1)
		}
	}
	if len(o.Publications) == 0 {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot drop all the publications from a subscription")
	}
	o.OwnsPublication = o.OwnsPublication && o.Publications[0] == owned
	return err
}

func addPublications(o *catalog.SubscriptionOptions, names []*pg.Node) error {
	for _, name := range parse.Words(names) {
		if slices.Contains(o.Publications, name) {
			return sqlerr.New(sqlerr.DuplicateObject, `publication name "%s" used more than once`, name)
		}
		o.Publications = append(o.Publications, name)
	}
	return nil
}

func (b *binder) dropSubscription(n *pg.DropSubscriptionStmt) (*statement.Statement, error) {
	stmt := statement.New("DROP SUBSCRIPTION")
	if err := b.requireSuperuser("drop subscription"); err != nil {
		return nil, err
	}
	sub, err := b.subscriptionNamed(n.Subname)
	if err != nil {
		return stmt, b.skipIf(n.MissingOk, sqlerr.From(err))
	}
	stmt.Steps, stmt.Standalone = []statement.Step{&statement.DropSubscription{Subscription: sub}}, sub.Options.Slot != ""
	return stmt, nil
}

var (
	// tuningOptions choose how PostgreSQL's own applier works, and change no row.
	tuningOptions    = []string{"binary", "streaming", "synchronous_commit", "two_phase", "password_required", "run_as_owner"}
	alterableOptions = slices.Concat(tuningOptions, []string{"slot_name", "origin", "failover", "disable_on_error", "own_publication", "schemas", "except_tables", "pause_at"})
	booleanOptions   = []string{"connect", "enabled", "create_slot", "copy_data", "refresh", "failover", "disable_on_error", "own_publication"}
)

// givenOptions has a statement's by name. Those that are booleans have been checked.
type givenOptions map[string]parse.Option

func subscriptionOptions(list []*pg.Node, allowed ...string) (givenOptions, error) {
	options, err := parse.ReadOptions(list)
	given := givenOptions{}
	for i := 0; i < len(options) && err == nil; i++ {
		option := options[i]
		if _, repeated := given[option.Name]; repeated {
			err = sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options")
		} else if !slices.Contains(allowed, option.Name) {
			err = sqlerr.New(sqlerr.SyntaxError, `unrecognized subscription parameter: "%s"`, option.Name)
		} else if slices.Contains(booleanOptions, option.Name) {
			_, err = option.Boolean()
		}
		given[option.Name] = option
	}
	return given, err
}

func (g givenOptions) flag(name string, otherwise bool) bool {
	option, given := g[name]
	on, _ := option.Boolean()
	return on || !given && otherwise
}

// longestPause keeps a verifier that has died from holding the source's WAL.
const longestPause = time.Minute

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func (b *binder) setSubscriptionOptions(o *catalog.SubscriptionOptions, given givenOptions) (err error) {
	for name, option := range given {
		switch none := option.Value == "none"; {
		case name == "slot_name" && none:
			o.Slot = ""
		case name == "slot_name":
			o.Slot = option.Value
		case name == "pause_at" && none:
			o.PauseAt, o.PauseUntil = 0, time.Time{}
		case name == "pause_at":
			var position types.Value
			position, err = codec.ParseValue(b.Env, types.Type{Kind: types.KindLSN}, option.Value)
			o.PauseAt, o.PauseUntil = catalog.LSN(types.ToUnsigned(position.Int)), b.Env.StatementStart.Add(longestPause).UTC()
		case name == "own_publication":
			o.OwnsPublication = given.flag(name, false)
		case name == "schemas":
			o.Schemas, err = b.textList(option.Value)
		case name == "except_tables":
			o.ExceptTables, err = b.textList(option.Value)
		case name == "origin" && !strings.EqualFold(option.Value, "any"), (name == "failover" || name == "disable_on_error") && given.flag(name, false):
			err = sqlerr.Unsupported("%s = %s", name, option.Value)
		case slices.Contains(tuningOptions, name):
			b.skipStorage(`parameter "` + name + `"`)
		}
		if err != nil {
			return err
		}
	}
	if o.Slot != "" && !slotName.MatchString(o.Slot) {
		return sqlerr.New(sqlerr.InvalidName, `invalid replication slot name "%s"`, o.Slot).
			WithHint("Replication slot names may only contain lower case letters, numbers, and the underscore character.")
	}
	return nil
}

// textList reads the literal of an array.
func (b *binder) textList(literal string) (list []string, _ error) {
	array, err := codec.ParseValue(b.Env, types.ArrayOf(types.Text), literal)
	if err != nil {
		return nil, err
	}
	for _, element := range types.DecodeArray(array.Bytes, types.Text).Elements {
		list = append(list, element.Bytes)
	}
	return list, nil
}
