package system

import (
	"net/netip"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Connection is the part of a Session that tells how it came to be, and what it is doing.
type Connection interface {
	// Addresses returns the client's end and the server's. Work without a client has neither.
	Addresses() (client, server netip.AddrPort)
	// Authenticated says who logged in, and how. The method is empty for one who was trusted.
	Authenticated() (method, user string)
	// NodeStart is when the node that has the session started.
	NodeStart() time.Time
	// Query is the text of the statement.
	Query() string
	// TransactionID gives the transaction its id, with assign, unless it has one. It returns 0 for none.
	TransactionID(assign bool) int64
}

func init() {
	for side, name := range []string{"inet_client", "inet_server"} {
		end := func(c call) netip.AddrPort {
			client, server := c.Addresses()
			return [...]netip.AddrPort{client, server}[side]
		}
		declare(name+"_addr", types.Inet, function.Stable, func(c call) (types.Value, error) {
			if !end(c).IsValid() {
				return types.Null, nil
			}
			return codec.ParseValue(function.NewEnv(c.ctx), types.Inet, end(c).Addr().Unmap().WithZone("").String())
		})
		declare(name+"_port", types.Int4, function.Stable, func(c call) (types.Value, error) {
			return types.Value{Int: int64(end(c).Port()), Null: !end(c).IsValid()}, nil
		})
	}
	for _, name := range []string{"pg_postmaster_start_time", "pg_conf_load_time"} {
		declare(name, types.TimestampTZ, function.Stable, func(c call) (types.Value, error) { return types.Value{Int: c.NodeStart().UnixMicro()}, nil })
	}
	declare("system_user", types.Text, function.Stable, func(c call) (types.Value, error) {
		if method, user := c.Authenticated(); method != "" {
			return text(method + ":" + user), nil
		}
		return types.Null, nil
	})
	declare("current_query", types.Text, function.Volatile, func(c call) (types.Value, error) { return text(c.Query()), nil })
	for name, setting := range map[string]string{"pg_client_encoding": "client_encoding", "getdatabaseencoding": "server_encoding"} {
		declare(name, types.Name, function.Stable, func(c call) (types.Value, error) {
			value, err := c.Setting(setting)
			return text(value), err
		})
	}
	for suffix, assign := range map[string]bool{"": true, "_if_assigned": false} {
		declare("txid_current"+suffix, types.Int8, function.Stable, func(c call) (types.Value, error) {
			id := c.TransactionID(assign)
			return types.Value{Int: id, Null: id == 0}, nil
		})
		declare("pg_current_xact_id"+suffix, types.XID8, function.Stable, func(c call) (types.Value, error) {
			id := c.TransactionID(assign)
			return types.Value{Int: types.FromUnsigned(uint64(id)), Null: id == 0}, nil
		})
	}
	declareAbsences()
}

// declareAbsences is for the functions that ask about what Shoal does without.
func declareAbsences() {
	answer := func(name string, result types.Type, value types.Value, args ...types.Type) {
		function.Declare(name, result, function.RowWise(func(*function.Call, int) (types.Value, error) { return value, nil }), args...).Volatility = function.Volatile
	}
	// No id wraps around, so no row is nearer to that than another.
	answer("age", types.Int4, types.Value{}, types.XID)
	answer("mxid_age", types.Int4, types.Value{}, types.XID)
	answer("pg_jit_available", types.Bool, types.BoolValue(false))
	answer("pg_trigger_depth", types.Int4, types.Value{})
	answer("pg_notification_queue_usage", types.Float8, types.Value{})
	answer("pg_safe_snapshot_blocking_pids", types.ArrayOf(types.Int4), types.List(nil).Value(types.Int4), types.Int4)
	answer("pg_stat_clear_snapshot", types.Void, text(""))
	answer("pg_current_logfile", types.Text, types.Null)
	answer("icu_unicode_version", types.Text, types.Null)
	// These are null on a server that is no standby.
	answer("pg_last_wal_receive_lsn", types.LSN, types.Null)
	answer("pg_last_wal_replay_lsn", types.LSN, types.Null)
	answer("pg_last_xact_replay_timestamp", types.TimestampTZ, types.Null)
	function.DeclareSet("pg_listening_channels", types.Text, function.Listed(func(*function.Env, []*vector.Vector, int) ([]types.Value, error) {
		return nil, nil
	})).Volatility = function.Stable
}
