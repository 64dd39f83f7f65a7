package pgcatalog

import (
	"maps"
	"net/netip"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Session describes a connection, and the statement that it is running or ran last.
type Session struct {
	PID  int
	Node string
	// Role is the one that logged in, and User its name.
	Role                        catalog.ID
	User, Database, Application string
	Client                      netip.AddrPort
	State                       string
	QueryID, Query              string
	// TransactionStart is zero between transactions, and QueryStart before the first statement.
	Connected, TransactionStart, QueryStart time.Time
	// WaitsFor is the type of the lock that it waits for, if any.
	WaitsFor string
	// Load is nil unless the session is running a COPY FROM.
	Load *Load
	// TemporaryUses has the lasting objects that its temporary relations depend on.
	TemporaryUses []catalog.ID
}

func init() { listers["pg_catalog.pg_stat_activity"] = listActivity }

func listActivity(d *Database, add func(row)) {
	instant := func(t time.Time) types.Value { return choose(t.IsZero(), types.Null, num(t.UnixMicro())) }
	for _, s := range d.Sessions() {
		r := row{
			"datid": num(d.ID), "datname": str(s.Database), "pid": num(s.PID), "usesysid": num(s.Role), "usename": str(s.User),
			"application_name": str(s.Application), "query": str("<insufficient privilege>"),
		}
		if d.Actor.Monitors(s.Role) {
			maps.Copy(r, row{
				"client_addr": str(s.Client.Addr().Unmap().String()), "client_port": num(int(s.Client.Port())),
				"backend_start": instant(s.Connected), "xact_start": instant(s.TransactionStart), "query_start": instant(s.QueryStart),
				"state": str(s.State), "query": str(s.Query), "backend_type": str("client backend"),
				"wait_event_type": choose(s.WaitsFor == "", types.Null, str("Lock")), "wait_event": strOrNull(s.WaitsFor),
			})
		}
		add(r)
	}
}
