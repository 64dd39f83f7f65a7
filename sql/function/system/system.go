// Package system declares the functions that ask about the connection and the server.
package system

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// Session is what these functions need of Env.Session.
type Session interface {
	function.Session
	PID() int32
	// Configure sets a setting, or resets it if value is nil.
	Configure(name string, value *string, local bool) error
}

func init() {
	for _, name := range []string{"current_user", "session_user", "getpgusername"} {
		declare(name, types.Name, function.Stable, func(s Session, _ []types.Value) (types.Value, error) { return text(s.User()), nil })
	}
	declare("current_database", types.Name, function.Stable, func(s Session, _ []types.Value) (types.Value, error) {
		return text(s.Database()), nil
	})
	declare("pg_backend_pid", types.Int4, function.Stable, func(s Session, _ []types.Value) (types.Value, error) {
		return types.Value{Int: int64(s.PID())}, nil
	})
	declare("last_query_id", types.Text, function.Stable, func(s Session, _ []types.Value) (types.Value, error) {
		id := s.LastQueryID()
		return types.Value{Null: id == "", Bytes: id}, nil
	})
	declare("current_schema", types.Name, function.Stable, currentSchema)
	declare("current_schemas", types.ArrayOf(types.Name), function.Stable, currentSchemas, types.Bool)
	declare("current_setting", types.Text, function.Stable, currentSetting, types.Text)
	declare("current_setting", types.Text, function.Stable, currentSetting, types.Text, types.Bool)
	declare("set_config", types.Text, function.Volatile, setConfig, types.Text, types.Text, types.Bool).CalledOnNull = true

	version := fmt.Sprintf("PostgreSQL %s (Shoal %s) on %s-%s, compiled by %s",
		settings.PostgresRelease, settings.Release, runtime.GOARCH, runtime.GOOS, runtime.Version())
	function.Declare("version", types.Text, constant(version)).Volatility = function.Stable
	function.Declare("pg_is_in_recovery", types.Bool, constant(false)).Volatility = function.Stable
	// Connection pools call this between uses. No lock can be taken, so none is ever held.
	function.Declare("pg_advisory_unlock_all", types.Void, constant("")).Volatility = function.Volatile
	sleeper := function.Declare("pg_sleep", types.Void, function.Unary(sleep), types.Float8)
	sleeper.Volatility, sleeper.OnCoordinator = function.Volatile, true
}

func text(s string) types.Value { return types.Value{Bytes: s} }

func constant[T function.Native](value T) function.Kernel {
	return function.RowWise(func(*function.Call, int) (T, error) { return value, nil })
}

// declare registers a function that runs where the session is.
func declare(name string, result types.Type, volatility function.Volatility,
	body func(Session, []types.Value) (types.Value, error), args ...types.Type) *function.Scalar {
	kernel := function.RowWise(func(call *function.Call, row int) (types.Value, error) {
		session, ok := call.Env.Session.(Session)
		if !ok {
			return types.Null, sqlerr.Internal("%s was called away from its session", name)
		}
		values := make([]types.Value, len(call.Args))
		for i, arg := range call.Args {
			values[i] = arg.Value(row)
		}
		return body(session, values)
	})
	scalar := function.Declare(name, result, kernel, args...)
	scalar.Volatility, scalar.OnCoordinator = volatility, true
	return scalar
}

func currentSchema(s Session, _ []types.Value) (types.Value, error) {
	if schemas := s.Schemas(); len(schemas) > 0 {
		return text(schemas[0]), nil
	}
	return types.Null, nil
}

func currentSchemas(s Session, args []types.Value) (types.Value, error) {
	var names []types.Value
	if implicit := args[0].Int != 0; implicit && !slices.Contains(s.Schemas(), "pg_catalog") {
		names = append(names, text("pg_catalog"))
	}
	for _, name := range s.Schemas() {
		names = append(names, text(name))
	}
	return types.List(names).Value(types.Name), nil
}

func currentSetting(s Session, args []types.Value) (types.Value, error) {
	value, err := s.Setting(args[0].Bytes)
	if missingOK := len(args) > 1 && args[1].Int != 0; err != nil && missingOK {
		return types.Null, nil
	}
	return text(value), err
}

func setConfig(s Session, args []types.Value) (types.Value, error) {
	name, value, local := args[0], &args[1].Bytes, !args[2].Null && args[2].Int != 0
	if name.Null {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "SET requires parameter name")
	}
	if args[1].Null {
		value = nil
	}
	if err := s.Configure(name.Bytes, value, local); err != nil {
		return types.Null, err
	}
	return currentSetting(s, args[:1])
}

func sleep(env *function.Env, seconds float64) (string, error) {
	if seconds <= 0 || math.IsNaN(seconds) {
		return "", nil
	}
	select {
	case <-time.After(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))):
		return "", nil
	case <-env.Context.Done():
		return "", env.Context.Err()
	}
}
