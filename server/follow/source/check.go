package source

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// slotsNeeded is the subscription's own, and a temporary one for the snapshot of each copy. Each has a WAL sender.
const slotsNeeded = 2

var anyStandby = regexp.MustCompile(`(^|[\s,("])\*($|[\s,)"])`)

// Check returns what keeps the server from streaming to the user, and from publishing if that is wanted. Warnings do not.
func (c *Conn) Check(ctx context.Context, publish bool) (problems, warnings []Problem, _ error) {
	s, err := queryRow[struct {
		User, Database, Level, Standbys        string
		Standby, MayCreate, Unbounded          bool
		Slots, SlotsUsed, Senders, SendersUsed int
	}](ctx, c, `
		SELECT quote_ident(current_user) AS "user", quote_ident(current_database()) AS database, current_setting('wal_level') AS level,
			current_setting('synchronous_standby_names') AS standbys, pg_is_in_recovery() AS standby,
			has_database_privilege(current_database(), 'CREATE') AS maycreate, current_setting('max_slot_wal_keep_size') = '-1' AS unbounded,
			current_setting('max_replication_slots')::int AS slots, (SELECT count(*) FROM pg_replication_slots) AS slotsused,
			current_setting('max_wal_senders')::int AS senders, (SELECT count(*) FROM pg_stat_replication) AS sendersused`)
	if err != nil {
		return nil, nil, err
	}
	add := func(found bool, what, remedy string) {
		if found {
			problems = append(problems, Problem{what, remedy})
		}
	}
	const restart = "  -- and restart PostgreSQL"
	add(s.Level != "logical", "wal_level is "+s.Level, "ALTER SYSTEM SET wal_level = logical;"+restart)
	add(s.Slots-s.SlotsUsed < slotsNeeded, fmt.Sprintf("it has %d free replication slots, and needs %d", s.Slots-s.SlotsUsed, slotsNeeded),
		fmt.Sprintf("ALTER SYSTEM SET max_replication_slots = %d;%s", s.SlotsUsed+slotsNeeded, restart))
	noSender := s.Senders-s.SendersUsed < slotsNeeded
	add(noSender, fmt.Sprintf("it has %d free WAL senders, and needs %d", s.Senders-s.SendersUsed, slotsNeeded),
		fmt.Sprintf("ALTER SYSTEM SET max_wal_senders = %d;%s", s.SendersUsed+slotsNeeded, restart))
	add(anyStandby.MatchString(s.Standbys), "synchronous_standby_names has *, so its commits could come to wait for Shoal",
		"name the standbys in synchronous_standby_names")
	add(publish && s.Standby, "it is a standby, where no publication can be made", "follow the primary")
	add(publish && !s.MayCreate, s.User+" may not create a publication", "GRANT CREATE ON DATABASE "+s.Database+" TO "+s.User+";")
	// Hosted servers have their own ways to grant this, so the only test is to try.
	if replication, err := c.database.connect(ctx, true); err == nil {
		replication.Close()
	} else {
		add(!noSender, s.User+" may not replicate ("+err.Error()+")", "ALTER ROLE "+s.User+" REPLICATION;")
	}
	if s.Unbounded {
		warnings = append(warnings, Problem{"max_slot_wal_keep_size is unbounded, so the source keeps all its WAL for as long as Shoal is away",
			"ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'; SELECT pg_reload_conf();  -- or what its disk can spare"})
	}
	return problems, warnings, nil
}

// CheckSubscription fails if a subscription could not start.
func CheckSubscription(ctx context.Context, connection string, options catalog.SubscriptionOptions, newSlot bool) error {
	c, err := dial(ctx, connection)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.CheckPublications(ctx, options.Publications); err != nil || !newSlot {
		return err
	}
	if slot, err := c.Slot(ctx, options.Slot); err != nil {
		return err
	} else if slot.Exists {
		return sqlerr.New(sqlerr.DuplicateObject, `replication slot "%s" already exists at the source`, options.Slot)
	}
	problems, _, err := c.Check(ctx, false)
	if len(problems) > 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot follow the source: %s", problems[0].What).WithHint("%s", problems[0].Remedy)
	}
	return err
}

// Resolve returns the qualified name of the table that the user's own sessions would mean, or nothing.
func (c *Conn) Resolve(ctx context.Context, name string) (string, error) {
	if err := c.Exec(ctx, "BEGIN; SET LOCAL search_path TO DEFAULT"); err != nil {
		return "", err
	}
	found, err := queryRow[struct{ Name string }](ctx, c, `
		SELECT pg_catalog.format('%I.%I', nspname, relname) AS name
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE c.oid = pg_catalog.to_regclass($1)`, name)
	return found.Name, cmp.Or(err, c.Exec(ctx, "ROLLBACK"))
}

func dial(ctx context.Context, connection string) (*Conn, error) {
	database, err := Parse(connection, "shoal")
	if err != nil {
		return nil, err
	}
	return database.Connect(ctx)
}

// DropPublication returns the statement.
func DropPublication(name string) string {
	return "DROP PUBLICATION IF EXISTS " + text.QuoteIdentifier(name)
}
