package follower

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
)

// copyOnce sends the rows through this process, so the cluster need not reach the source or learn its password.
func (f *follower) copyOnce(ctx context.Context) error {
	if err := f.check(ctx); err != nil {
		return err
	}
	snapshot, err := f.database.Snapshot(ctx, false)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	then, err := snapshot.Catalog(ctx, f.conn, f.scope())
	if err != nil {
		return err
	}
	m, err := f.define(then)
	if err != nil {
		return err
	} else if _, err := f.shoal.Exec("COMMIT"); err != nil {
		return err
	}
	rows, err := f.copyTables(ctx, snapshot, m.Tables())
	if err != nil {
		return errors.Join(err, f.empty(ctx, m.Tables()))
	}
	for _, line := range m.LeftOut() {
		f.say("left out", source.Problem{What: line})
	}
	fmt.Fprintf(f.Out, "tables copied: %d, with rows: %d\n", len(m.Tables()), rows)
	if f.Verify {
		return f.compare(ctx, snapshot, then, f.shoal)
	}
	return nil
}

func (f *follower) copyTables(ctx context.Context, snapshot *source.Snapshot, tables []*mirror.Object) (int64, error) {
	var total atomic.Int64
	bars := newCopyBars(f.Notes, f.all)
	defer bars.close()
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(source.ParallelCopies)
	for _, table := range tables {
		copies.Go(func() error {
			rows, err := f.copyTable(ctx, snapshot, &table.Object, bars)
			total.Add(rows)
			if err != nil {
				return fmt.Errorf("cannot copy %s: %w", table, err)
			}
			return nil
		})
	}
	err := copies.Wait()
	return total.Load(), err
}

func (f *follower) copyTable(ctx context.Context, snapshot *source.Snapshot, table *source.Object, bars *copyBars) (rows int64, _ error) {
	defer bars.finish(table.SQL())
	reader, err := snapshot.Open(ctx, table)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	shoal, err := connectDestination(ctx, f.URL)
	if err != nil {
		return 0, err
	}
	defer shoal.close()
	err = reader.Copy(ctx, func(data io.ReadCloser) error {
		tag, err := shoal.CopyFrom(ctx, io.TeeReader(data, lineCounter{bars.of(table.SQL())}), table.CopyFrom())
		rows = tag.RowsAffected()
		return err
	})
	return rows, err
}

// empty takes back a copy that has failed. Its snapshot cannot be had again, so no later one could complete it.
func (f *follower) empty(ctx context.Context, tables []*mirror.Object) error {
	shoal, err := connectDestination(context.WithoutCancel(ctx), f.URL)
	if err != nil {
		return err
	}
	defer shoal.close()
	for i := 0; i < len(tables) && err == nil; i++ {
		_, err = shoal.Exec("DELETE FROM " + tables[i].SQL()) // TRUNCATE would mind the foreign keys
	}
	return err
}

// copyBars has a bar for each table that is being copied, if its output is a terminal. It is safe for concurrent use.
type copyBars struct {
	progress *mpb.Progress
	// estimates has the rows of each table.
	estimates map[string]int64

	mu   sync.Mutex
	bars map[string]*mpb.Bar
}

func newCopyBars(output io.Writer, tables []*source.Candidate) *copyBars {
	b := &copyBars{progress: mpb.New(mpb.WithOutput(output), mpb.WithWidth(40)), estimates: map[string]int64{}, bars: map[string]*mpb.Bar{}}
	for _, t := range tables {
		for _, member := range t.Family() {
			b.estimates[member.Name] = member.Rows
		}
	}
	return b
}

func (b *copyBars) of(table string) *mpb.Bar {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bars[table] == nil {
		b.bars[table] = b.progress.AddBar(0, mpb.AppendDecorators(decor.CurrentNoUnit("%d rows of "), decor.Name(table)))
		b.bars[table].SetTotal(b.estimates[table], false)
	}
	return b.bars[table]
}

func (b *copyBars) finish(table string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bar := b.bars[table]; bar != nil {
		bar.Abort(true)
		delete(b.bars, table)
	}
}

// keepOnly is for the one goroutine that is still using the bars.
func (b *copyBars) keepOnly(tables map[string]bool) {
	for table := range b.bars {
		if !tables[table] {
			b.finish(table)
		}
	}
}

func (b *copyBars) close() {
	b.keepOnly(nil)
	b.progress.Wait()
}

type lineCounter struct{ bar *mpb.Bar }

func (c lineCounter) Write(data []byte) (int, error) {
	c.bar.IncrBy(bytes.Count(data, []byte{'\n'}))
	return len(data), nil
}

// showCopies asks the cluster how far the subscription's copies have come.
func (f *follower) showCopies(bars *copyBars) error {
	rows, err := f.shoal.rows(`SELECT relid::regclass::text, tuples_processed FROM pg_stat_progress_copy JOIN pg_stat_activity a USING (pid)
		WHERE usename = 'subscription' AND application_name = $1 AND a.datname = current_database()`, f.Name)
	running := map[string]bool{}
	for _, row := range rows {
		copied, _ := strconv.ParseInt(row[1], 10, 64) // it is a bigint
		bars.of(row[0]).SetCurrent(copied)
		running[row[0]] = true
	}
	bars.keepOnly(running)
	return err
}
