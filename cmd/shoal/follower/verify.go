package follower

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
)

// maxComparisons bounds the attempts, each of which DDL at the source can spoil.
const maxComparisons = 5

var errPassed = errors.New("the subscription could not stop at the source's snapshot")

// compareLive compares the tables of a subscription, or if that is nil those that the flags ask for, while the source goes on changing.
func (f *follower) compareLive(ctx context.Context, sub *subscription) (err error) {
	if sub == nil {
		err = f.choose(ctx, false)
	} else if sub.enabled {
		_, err = f.awaitPosition(ctx, 0, nil)
	}
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := f.compareNow(ctx, sub)
		if attempt == maxComparisons || !errors.Is(err, errPassed) && !errors.Is(err, source.ErrMoved) {
			return err
		}
	}
}

func (f *follower) compareNow(ctx context.Context, sub *subscription) (err error) {
	reader, err := connectDestination(ctx, f.URL)
	if err != nil {
		return err
	}
	defer reader.close()
	var snapshot *source.Snapshot
	scope := source.Scope{Tables: f.scope().Tables}
	if sub != nil {
		scope.Publications = sub.publications
	}
	if sub != nil && sub.enabled {
		snapshot, err = f.meet(ctx, reader)
	} else {
		snapshot, err = f.database.Snapshot(ctx, false)
	}
	if err != nil {
		return err
	}
	defer snapshot.Close()
	then, err := snapshot.Catalog(ctx, f.conn, scope)
	if err != nil {
		return err
	}
	return f.compare(ctx, snapshot, then, reader)
}

// meet returns a snapshot of the source, and gives reader one of Shoal that has just the same transactions. The subscription
// waits while the first is taken, commits at its position, and waits again for the second. It goes on by itself if this process dies.
func (f *follower) meet(ctx context.Context, reader *destination) (_ *source.Snapshot, err error) {
	pauseAt := func(position catalog.LSN) error { return f.alter("SET (pause_at = '" + position.String() + "')") }
	if err := pauseAt(1); err != nil {
		return nil, err
	}
	snapshot, err := f.database.Snapshot(ctx, true)
	if err != nil {
		return nil, errors.Join(err, f.alter("SET (pause_at = NONE)"))
	}
	steps := []func() error{
		func() error { return pauseAt(snapshot.Position) },
		func() error { return f.checkAt(ctx, snapshot.Position) },
		func() error {
			return reader.PgConn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM pg_database").Close()
		},
		func() error { return f.checkAt(ctx, snapshot.Position) },
	}
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i]()
	}
	if err := cmp.Or(err, f.alter("SET (pause_at = NONE)")); err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

func (f *follower) checkAt(ctx context.Context, position catalog.LSN) error {
	applied, err := f.awaitPosition(ctx, position, nil)
	if err == nil && applied != position {
		return errPassed
	}
	return err
}

// compare names each table that differs, and fails if any does.
func (f *follower) compare(ctx context.Context, snapshot *source.Snapshot, then *source.Catalog, reader *destination) error {
	var differences []string
	tables := slices.DeleteFunc(slices.Clone(then.Objects), func(o source.Object) bool { return !o.HasRows() })
	for _, table := range tables {
		theirs, ours, err := checksums(ctx, snapshot, &table, reader)
		if err != nil {
			return fmt.Errorf("cannot compare %s: %w", &table, err)
		} else if theirs != ours {
			differences = append(differences, fmt.Sprintf("%s differs. At the source: %s. In Shoal: %s.\n", table.SQL(), theirs, ours))
		}
	}
	if len(differences) > 0 {
		fmt.Fprint(f.Out, strings.Join(differences, ""))
		return fmt.Errorf("tables that differ from the source: %d of %d", len(differences), len(tables))
	}
	fmt.Fprintf(f.Out, "tables compared: %d, with no difference\n", len(tables))
	return nil
}

// checksums runs one query at both ends. A sum of hashes does not depend on the order of the rows, and counts equal ones.
func checksums(ctx context.Context, snapshot *source.Snapshot, table *source.Object, reader *destination) (theirs, ours string, _ error) {
	here, err := reader.rows("SELECT attname FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0", table.SQL())
	if err != nil {
		return "", "", err
	}
	var columns []source.Column
	for _, c := range table.Columns {
		if slices.ContainsFunc(here, func(row []string) bool { return row[0] == c.Name }) {
			columns = append(columns, c)
		} else if c.Expression == "" {
			return "column " + c.Name, "no such column", nil
		}
	}
	query := "SELECT count(*) || ' rows, checksum ' || coalesce(sum(('x' || left(md5(convert_to(ROW(" + source.Names(columns) +
		")::text, 'UTF8')), 15))::bit(60)::bigint), 0) FROM "
	rows, err := snapshot.Open(ctx, table)
	if err != nil {
		return "", "", err
	}
	defer rows.Close()
	var both errgroup.Group
	both.Go(func() (err error) {
		theirs, err = rows.Text(ctx, query+table.From())
		return err
	})
	both.Go(func() error {
		result, err := reader.rows(query + table.SQL())
		if err == nil {
			ours = result[0][0]
		}
		return err
	})
	err = both.Wait()
	return theirs, ours, err
}
