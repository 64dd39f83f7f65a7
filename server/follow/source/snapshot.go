package source

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// ParallelCopies is how many tables are read from a source at once.
const ParallelCopies = 4

// ErrMoved says that a table has been altered, rewritten or truncated since a snapshot, which may then no longer see its rows.
var ErrMoved = errors.New("the table has been altered since the snapshot was taken")

// Snapshot is one state of the source, which any number of connections can read until it is closed. It is safe for concurrent use.
type Snapshot struct {
	// Position is 0 unless it was asked for. The snapshot has exactly the transactions that committed before it.
	Position catalog.LSN

	holder *Conn
	name   string
}

func begin(snapshot string) string {
	const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	if snapshot == "" {
		return begin
	}
	return begin + "; SET TRANSACTION SNAPSHOT " + text.QuoteLiteral(snapshot)
}

// Snapshot takes one. Only a new slot can say where in the stream that lies, so a positioned one has a slot for a moment.
func (d *Database) Snapshot(ctx context.Context, positioned bool) (_ *Snapshot, err error) {
	s, ofSlot := &Snapshot{}, ""
	if positioned {
		replication, err := d.connect(ctx, true)
		if err != nil {
			return nil, err
		}
		defer replication.Close()
		slot, options := "shoal_copy_"+strings.ToLower(rand.Text()), pglogrepl.CreateReplicationSlotOptions{Temporary: true, SnapshotAction: "EXPORT_SNAPSHOT"}
		if s.Position, ofSlot, err = replication.createSlot(ctx, slot, options); err != nil {
			return nil, err
		}
		// Closing drops it too, but not by the time that the next one may be wanted.
		defer func() { _ = replication.Exec(ctx, "DROP_REPLICATION_SLOT "+slot) }()
	}
	if s.holder, err = d.Connect(ctx); err != nil {
		return nil, err
	}
	var exported struct{ Name string }
	err = s.holder.Exec(ctx, begin(ofSlot))
	if err == nil {
		exported, err = queryRow[struct{ Name string }](ctx, s.holder, "SELECT pg_export_snapshot() AS name")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.name = exported.Name
	return s, nil
}

// Close lets the source vacuum what only the snapshot sees.
func (s *Snapshot) Close() { s.holder.Close() }

// Catalog returns the snapshot's, by way of an idle connection.
func (s *Snapshot) Catalog(ctx context.Context, c *Conn, scope Scope) (*Catalog, error) {
	return c.catalogAt(ctx, s.name, scope)
}

// Reader reads one table of a snapshot, and keeps it from being altered until it is closed.
type Reader struct {
	*Conn
	table *Object
}

// Open returns ErrMoved unless the table is still as the snapshot's catalog has it.
func (s *Snapshot) Open(ctx context.Context, table *Object) (*Reader, error) {
	c, err := s.holder.database.Connect(ctx)
	if err != nil {
		return nil, err
	}
	r := &Reader{c, table}
	err = c.Exec(ctx, begin(s.name))
	if err == nil {
		err = r.lock(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) lock(ctx context.Context) error {
	sent := r.table.Sent()
	rows := r.pg.ExecParams(ctx, "SELECT "+Names(sent)+" FROM "+r.table.From()+" LIMIT 0", nil, nil, nil, nil)
	same := slices.EqualFunc(rows.FieldDescriptions(), sent, func(f pgconn.FieldDescription, c Column) bool {
		return f.TableOID == r.table.OID && int(f.TableAttributeNumber) == c.Number
	})
	_, err := rows.Close()
	switch err := fromSource(err); {
	case sqlerr.Is(err, sqlerr.UndefinedTable), sqlerr.Is(err, sqlerr.UndefinedColumn), err == nil && !same:
		return ErrMoved
	case err != nil:
		return err
	}
	// The function sees the present, and pg_class the snapshot.
	files, err := queryRow[struct{ Moved bool }](ctx, r.Conn, `
		SELECT bool_or(relfilenode IS DISTINCT FROM pg_relation_filenode(oid)) AS moved FROM pg_class
		WHERE relkind = 'r' AND oid IN (SELECT $1::oid UNION ALL SELECT relid FROM pg_partition_tree($1::oid))`, strconv.Itoa(int(r.table.OID)))
	if err == nil && files.Moved {
		return ErrMoved
	}
	return err
}

// Copy gives load the table's rows as the input of its CopyFrom, and returns the first failure of either end.
func (r *Reader) Copy(ctx context.Context, load func(io.ReadCloser) error) error {
	names := Names(r.table.Sent())
	sql := "COPY " + r.table.SQL() + " (" + names + ") TO STDOUT"
	if names == "" || r.table.Flat || r.table.Filter != "" {
		sql = "COPY (SELECT " + names + " FROM " + r.table.From() + ") TO STDOUT"
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	input, output := io.Pipe()
	var sending sync.WaitGroup
	sending.Go(func() {
		buffer := bufio.NewWriterSize(output, 256<<10)
		_, _ = buffer.WriteString(CopyPrefix) // it fits
		_, err := r.pg.CopyTo(ctx, buffer, sql)
		if err == nil {
			err = buffer.Flush()
		}
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			cancel(fromSource(err))
		}
		output.CloseWithError(err)
	})
	err := load(input)
	if err != nil {
		cancel(err)
	}
	_ = input.Close() // a pipe's never fails
	sending.Wait()
	return context.Cause(ctx)
}

// Text returns the one value of a query.
func (r *Reader) Text(ctx context.Context, sql string) (string, error) {
	result := r.pg.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return "", fromSource(result.Err)
	}
	return string(result.Rows[0][0]), nil
}
