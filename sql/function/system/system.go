// Package system declares the functions that ask about the connection and the server.
package system

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Session is what these functions need of Env.Session.
type Session interface {
	function.Session
	Sequences
	Locks
	Connection
	PID() int32
	// SessionUser is who the session is before any SET ROLE.
	SessionUser() string
	// Configure sets a setting, or resets it if value is nil.
	Configure(name string, value *string, local bool) error
	// Signal cancels the statement of a session on any node, or ends the session. It reports whether there is one.
	Signal(ctx context.Context, pid int32, terminate bool) (bool, error)
	// Wait runs something that does not compute, and lets another query have the core meanwhile.
	Wait(wait func() error) error
}

func init() {
	for _, name := range []string{"current_user", "getpgusername"} {
		declare(name, types.Name, function.Stable, func(c call) (types.Value, error) { return text(c.User()), nil })
	}
	declare("session_user", types.Name, function.Stable, func(c call) (types.Value, error) { return text(c.SessionUser()), nil })
	declare("current_database", types.Name, function.Stable, func(c call) (types.Value, error) {
		return text(c.Database()), nil
	})
	declare("pg_backend_pid", types.Int4, function.Stable, func(c call) (types.Value, error) {
		return types.Value{Int: int64(c.PID())}, nil
	})
	declare("last_query_id", types.Text, function.Stable, func(c call) (types.Value, error) {
		id := c.LastQueryID()
		return types.Value{Null: id == "", Bytes: id}, nil
	})
	declare("current_schema", types.Name, function.Stable, currentSchema)
	declare("current_schemas", types.ArrayOf(types.Name), function.Stable, currentSchemas, types.Bool)
	declare("current_setting", types.Text, function.Stable, currentSetting, types.Text)
	declare("current_setting", types.Text, function.Stable, currentSetting, types.Text, types.Bool)
	declare("set_config", types.Text, function.Volatile, setConfig, types.Text, types.Text, types.Bool).CalledOnNull = true
	for name, terminate := range map[string]bool{"pg_cancel_backend": false, "pg_terminate_backend": true} {
		declare(name, types.Bool, function.Volatile, func(c call) (types.Value, error) {
			found, err := c.Signal(c.ctx, int32(c.args[0].Int), terminate)
			return types.BoolValue(found), err
		}, types.Int4)
	}

	version := fmt.Sprintf("PostgreSQL %s (Shoal %s) on %s-%s, compiled by %s",
		settings.PostgresRelease, settings.Release, runtime.GOARCH, runtime.GOOS, runtime.Version())
	function.Declare("version", types.Text, constant(version)).Volatility = function.Stable
	function.Declare("pg_is_in_recovery", types.Bool, constant(false)).Volatility = function.Stable
	// Scripts call this after ALTER SYSTEM, which has taken effect already.
	function.Declare("pg_reload_conf", types.Bool, constant(true)).Volatility = function.Volatile
	declare("pg_sleep", types.Void, function.Volatile, sleep, types.Float8)
}

func text(s string) types.Value { return types.Value{Bytes: s} }

func constant[T function.Native](value T) function.Kernel {
	return function.RowWise(func(*function.Call, int) (T, error) { return value, nil })
}

// call is one row's call of a function that needs the session.
type call struct {
	Session
	ctx  context.Context
	args []types.Value
}

// declare registers a function that runs where the session is.
func declare(name string, result types.Type, volatility function.Volatility,
	body func(call) (types.Value, error), args ...types.Type) *function.Scalar {
	kernel := function.RowWise(func(batch *function.Call, row int) (types.Value, error) {
		session, ok := batch.Env.Session.(Session)
		if !ok {
			return types.Null, sqlerr.Internal("%s was called away from its session", name)
		}
		values := make([]types.Value, len(batch.Args))
		for i, arg := range batch.Args {
			values[i] = arg.Value(row)
		}
		return body(call{session, batch.Env.Context, values})
	})
	scalar := function.Declare(name, result, kernel, args...)
	scalar.Volatility, scalar.OnCoordinator = volatility, true
	return scalar
}

func currentSchema(c call) (types.Value, error) {
	if schemas := c.Schemas(); len(schemas) > 0 {
		return text(schemas[0]), nil
	}
	return types.Null, nil
}

func currentSchemas(c call) (types.Value, error) {
	var names []types.Value
	if implicit := c.args[0].Int != 0; implicit && !slices.Contains(c.Schemas(), "pg_catalog") {
		names = append(names, text("pg_catalog"))
	}
	for _, name := range c.Schemas() {
		names = append(names, text(name))
	}
	return types.List(names).Value(types.Name), nil
}

func currentSetting(c call) (types.Value, error) {
	value, err := c.Setting(c.args[0].Bytes)
	if missingOK := len(c.args) > 1 && c.args[1].Int != 0; err != nil && missingOK {
		return types.Null, nil
	}
	return text(value), err
}

func setConfig(c call) (types.Value, error) {
	name, value, local := c.args[0], &c.args[1].Bytes, !c.args[2].Null && c.args[2].Int != 0
	if name.Null {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "SET requires parameter name")
	}
	if c.args[1].Null {
		value = nil
	}
	if err := c.Configure(name.Bytes, value, local); err != nil {
		return types.Null, err
	}
	c.args = c.args[:1]
	return currentSetting(c)
}

func sleep(c call) (types.Value, error) {
	seconds := c.args[0].Float
	if seconds <= 0 || math.IsNaN(seconds) {
		return text(""), nil
	}
	return text(""), c.Wait(func() error {
		select {
		case <-time.After(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))):
			return nil
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	})
}
