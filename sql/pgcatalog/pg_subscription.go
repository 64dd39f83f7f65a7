package pgcatalog

import (
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_subscription"] = listSubscriptions
	listers["pg_catalog.pg_subscription_rel"] = listSubscribedTables
	listers["pg_catalog.pg_stat_subscription"] = listAppliers
}

func listSubscriptions(d *Database, add func(row)) {
	for _, sub := range d.Subscriptions() {
		o := sub.Options
		add(row{
			"oid": num(sub.ID), "subdbid": num(o.Database), "subskiplsn": str("0/0"), "subname": str(o.Name), "subowner": num(ownerID),
			"subenabled": types.BoolValue(o.Enabled), "substream": str("f"), "subtwophasestate": str("d"), "subpasswordrequired": yes,
			"subconninfo": str(choose(d.Actor.IsSuperuser(), o.Connection, "")), "subslotname": strOrNull(o.Slot), "subsynccommit": str("off"),
			"subpublications": listOrNull(types.Text, mapped(o.Publications, str)), "suborigin": str("any"),
		})
	}
}

func listSubscribedTables(d *Database, add func(row)) {
	for _, sub := range d.Subscriptions() {
		for _, object := range sub.Objects {
			table, _ := d.Source.ByID(object.ID).(*catalog.Table)
			if table == nil {
				continue
			}
			copied := object.CopiedAt != 0 || sub.Progress.Ready && table.Partitioning.Strategy != catalog.Unpartitioned
			state := choose(!copied, "d", choose(sub.Progress.Ready, "r", "s"))
			add(row{
				"srsubid": num(sub.ID), "srrelid": num(table.ID), "srsubstate": str(state),
				"srsublsn": choose(object.CopiedAt == 0, types.Null, str(object.CopiedAt.String())),
			})
		}
	}
}

func listAppliers(d *Database, add func(row)) {
	position := func(l catalog.LSN) types.Value { return choose(l == 0, types.Null, num(types.FromUnsigned(uint64(l)))) }
	instant := func(t time.Time) types.Value { return choose(t.IsZero(), types.Null, num(t.UnixMicro())) }
	statuses := d.SubscriptionStatuses()
	for _, sub := range d.Subscriptions() {
		r, s := row{"subid": num(sub.ID), "subname": str(sub.Options.Name)}, statuses[sub.ID]
		if s.PID != 0 {
			r["worker_type"], r["pid"], r["received_lsn"], r["latest_end_lsn"] = str("apply"), num(s.PID), position(s.Received), position(s.Applied)
			r["last_msg_send_time"], r["last_msg_receipt_time"], r["latest_end_time"] = instant(s.SentAt), instant(s.ReceivedAt), instant(s.AsOf)
		}
		add(r)
	}
}
