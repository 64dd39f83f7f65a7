package source

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/semaphore"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	// heartbeat is how often the source is told what is durable, and asked how far it has come.
	heartbeat = 500 * time.Millisecond
	// silence is longer than the wal_sender_timeout that is asked for, in half of which even a busy source answers.
	silence = 90 * time.Second
	// The messages that are waiting to be applied are bounded both ways.
	queueLength, queueBytes = 8192, 4 << 20
)

// Message is one of pgoutput's, or if that is nil, word that every transaction before Position has been sent.
type Message struct {
	pglogrepl.Message
	Position catalog.LSN
	SentAt   time.Time
	// Urgent is set if the source is waiting to be confirmed, as it does before it shuts down.
	Urgent bool

	weight int64
}

// Stream is the source's committed transactions, in order.
type Stream struct {
	// Messages is closed when the stream fails. Each that is taken must be given to Done.
	Messages <-chan Message

	conn      *Conn
	room      *semaphore.Weighted
	confirmed atomic.Uint64
	ctx       context.Context
	stop      context.CancelCauseFunc
	running   sync.WaitGroup
}

// Stream starts with the first transaction that committed at or after a position.
func (d *Database) Stream(ctx context.Context, slot string, publications []string, from catalog.LSN) (*Stream, error) {
	c, err := d.connect(ctx, true)
	if err != nil {
		return nil, err
	}
	quoted := make([]string, len(publications))
	for i, name := range publications {
		quoted[i] = `"` + strings.NewReplacer(`"`, `""`, `'`, `''`).Replace(name) + `"`
	}
	arguments := []string{"proto_version '1'", "publication_names '" + strings.Join(quoted, ",") + "'"}
	options := pglogrepl.StartReplicationOptions{Mode: pglogrepl.LogicalReplication, PluginArgs: arguments}
	if err := pglogrepl.StartReplication(ctx, c.pg, `"`+slot+`"`, pglogrepl.LSN(from), options); err != nil {
		c.Close()
		return nil, fromSource(err)
	}
	messages := make(chan Message, queueLength)
	s := &Stream{Messages: messages, conn: c, room: semaphore.NewWeighted(queueBytes)}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.Confirm(from)
	s.running.Go(func() {
		defer close(messages)
		s.stop(s.receive(messages))
	})
	s.running.Go(func() {
		s.stop(s.beat())
		_ = c.pg.Conn().Close() // which ends receive
	})
	return s, nil
}

// Done makes room for more messages.
func (s *Stream) Done(m Message) { s.room.Release(m.weight) }

// Confirm lets the source forget the transactions before a position.
func (s *Stream) Confirm(position catalog.LSN) { s.confirmed.Store(uint64(position)) }

// Err returns why Messages has been closed.
func (s *Stream) Err() error { return context.Cause(s.ctx) }

// Close frees the slot for another reader.
func (s *Stream) Close() {
	s.stop(context.Canceled)
	_ = s.conn.pg.Conn().Close() // which ends a write that waits
	s.running.Wait()
}

// beat goes on while the applier is busy, so that the source does not take it for dead.
func (s *Stream) beat() error {
	for {
		update := pglogrepl.StandbyStatusUpdate{WALWritePosition: pglogrepl.LSN(s.confirmed.Load()), ReplyRequested: true}
		if err := pglogrepl.SendStandbyStatusUpdate(s.ctx, s.conn.pg, update); err != nil {
			return fromSource(err)
		} else if err := pause(s.ctx, heartbeat); err != nil {
			return err
		}
	}
}

func (s *Stream) receive(messages chan<- Message) (err error) {
	defer sqlerr.Recover(&err) // the library does not check a message's length
	for {
		if err := s.conn.pg.Conn().SetReadDeadline(time.Now().Add(silence)); err != nil {
			return fromSource(err)
		}
		received, err := s.conn.pg.Frontend().Receive()
		var m Message
		switch received := received.(type) {
		case *pgproto3.CopyData:
			m, err = decode(received.Data)
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(received)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = errors.New("it has ended the stream")
		case *pgproto3.NoticeResponse, *pgproto3.ParameterStatus:
			continue
		}
		if err != nil {
			return fromSource(err)
		} else if err := s.room.Acquire(s.ctx, m.weight); err != nil {
			return err
		}
		select {
		case messages <- m:
		case <-s.ctx.Done():
			return nil
		}
	}
}

func decode(data []byte) (Message, error) {
	if data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		return Message{Position: catalog.LSN(keepalive.ServerWALEnd), SentAt: keepalive.ServerTime, Urgent: keepalive.ReplyRequested}, err
	}
	record, err := pglogrepl.ParseXLogData(data[1:])
	if err != nil {
		return Message{}, err
	}
	m := Message{Position: catalog.LSN(record.WALStart), SentAt: record.ServerTime, weight: min(int64(len(data)), queueBytes)}
	if len(record.WALData) == len("I....N..") { // the library takes an insert of no columns to be cut short
		record.WALData = append(slices.Clone(record.WALData), 0)
	}
	m.Message, err = pglogrepl.Parse(record.WALData)
	return m, err
}
