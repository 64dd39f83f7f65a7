package source

import (
	"context"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const plugin = "pgoutput"

// Slot is a replication slot.
type Slot struct {
	Exists bool
	// Fits is set if it is a lasting one of this database, for pgoutput. Lost is set if the source has removed WAL that it needs.
	Fits, Lost bool
	// Confirmed is where its stream starts, or 0 while it is being made.
	Confirmed catalog.LSN
	// Retained is the bytes of WAL that the source keeps for it.
	Retained int64
}

// Slot returns the one with a name.
func (c *Conn) Slot(ctx context.Context, name string) (Slot, error) {
	return queryRow[Slot](ctx, c, `
		SELECT true AS "exists", database = current_database() AND plugin = $2 AND NOT temporary AS fits,
			wal_status = 'lost' OR to_json(s) ->> 'conflicting' = 'true' AS lost, confirmed_flush_lsn - '0/0' AS confirmed,
			CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END - restart_lsn AS retained
		FROM pg_replication_slots s WHERE slot_name = $1`, name, plugin)
}

// DropSlot waits a while for whoever is reading the slot to stop. One that does not exist is no error.
func (c *Conn) DropSlot(ctx context.Context, name string) error {
	const patience, interval = 15 * time.Second, 100 * time.Millisecond
	for start := time.Now(); ; {
		err := c.Exec(ctx, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND slot_name = "+text.QuoteLiteral(name))
		if sqlerr.Is(err, sqlerr.UndefinedObject) {
			return nil
		} else if !sqlerr.Is(err, sqlerr.ObjectInUse) || time.Since(start) > patience {
			return err
		}
		if err := pause(ctx, interval); err != nil {
			return err
		}
	}
}

// Evict ends a connection of the same application that still has a slot, as that of a frozen node does.
func (c *Conn) Evict(ctx context.Context, slot string) error {
	return c.Exec(ctx, `
		SELECT pg_terminate_backend(pid, 2000) FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid
		WHERE application_name = current_setting('application_name') AND slot_name = `+text.QuoteLiteral(slot))
}

// Identity says which database, in which of its histories, a connection leads to.
type Identity struct {
	Source   string
	Timeline int32
	// Position is the end of its WAL.
	Position catalog.LSN
}

// Identify returns the database's.
func (c *Conn) Identify(ctx context.Context) (Identity, error) {
	database, err := queryRow[struct{ OID string }](ctx, c, "SELECT oid FROM pg_database WHERE datname = current_database()")
	if err != nil {
		return Identity{}, err
	}
	replication, err := c.database.connect(ctx, true)
	if err != nil {
		return Identity{}, err
	}
	defer replication.Close()
	system, err := pglogrepl.IdentifySystem(ctx, replication.pg)
	return Identity{system.SystemID + "/" + database.OID, system.Timeline, catalog.LSN(system.XLogPos)}, fromSource(err)
}

// CreateSlot returns where the slot's stream starts. It waits for the source's open transactions to end.
func (d *Database) CreateSlot(ctx context.Context, name string) (catalog.LSN, error) {
	replication, err := d.connect(ctx, true)
	if err != nil {
		return 0, err
	}
	defer replication.Close()
	start, _, err := replication.createSlot(ctx, name, pglogrepl.CreateReplicationSlotOptions{SnapshotAction: "NOEXPORT_SNAPSHOT"})
	return start, err
}

func (c *Conn) createSlot(ctx context.Context, name string, options pglogrepl.CreateReplicationSlotOptions) (_ catalog.LSN, snapshot string, _ error) {
	options.Mode = pglogrepl.LogicalReplication
	made, err := pglogrepl.CreateReplicationSlot(ctx, c.pg, `"`+name+`"`, plugin, options)
	if err != nil {
		return 0, "", fromSource(err)
	}
	start, err := pglogrepl.ParseLSN(made.ConsistentPoint)
	return catalog.LSN(start), made.SnapshotName, err
}

// Leave drops a subscription's slot, and a publication that is its own. One that has never
// started has no slot, whatever it names: restored from a dump, it names that of another.
func Leave(ctx context.Context, connection string, sub *catalog.Subscription) error {
	started := sub.Options.Enabled || sub.Progress.Source != ""
	if !started && !sub.Options.OwnsPublication {
		return nil
	}
	c, err := dial(ctx, connection)
	if err != nil {
		return err
	}
	defer c.Close()
	if started {
		err = c.DropSlot(ctx, sub.Options.Slot)
	}
	if err == nil && sub.Options.OwnsPublication {
		err = c.Exec(ctx, DropPublication(sub.Options.Publications[0]))
	}
	return err
}
