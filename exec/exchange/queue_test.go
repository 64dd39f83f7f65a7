package exchange

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/exec/exectest"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// batches of this many rows make 24 MB, several times what the queue keeps in memory when it spills.
const batches = 1500

var noise = func() *vector.Batch {
	values := make([]int64, vector.BatchSize)
	for i := range values {
		values[i] = rand.Int64()
	}
	return &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}}
}()

func produce(task *pipeline.Task, q *Queue) {
	input := exectest.Generated(task, 3, batches, func(int) *vector.Batch { return noise })
	err := task.Pool.Do(func() error { return input(q.Multicast([]types.Type{types.Int8})) })
	if errors.Is(err, ErrUnwanted) {
		err = nil
	}
	q.End(err)
}

var errLeft = errors.New("the reader had enough")

// consume reads until it has had most rows, pausing before each chunk.
func consume(r *Reader, most int, pause time.Duration) (rows int, err error) {
	err = r.Lend(context.Background(), func(pinned PinnedBatch) error {
		defer pinned.Release()
		time.Sleep(pause)
		if last := pinned.Rows.Len - 1; pinned.Rows.Columns[0].Peek(last) != noise.Columns[0].Peek(last%vector.BatchSize) {
			return errors.New("a row was changed")
		}
		rows += pinned.Rows.Len
		if rows > most {
			return errLeft
		}
		return nil
	})
	return rows, err
}

func TestAReaderThatWaitsForAnotherIsSpilled(t *testing.T) {
	task := exectest.NewTask(t, 1<<30)
	task.Env.Settings.SpillMode = settings.SpillForce
	q := NewQueue(task, spill.Multicast, 2)
	defer q.Close()
	var producer sync.WaitGroup
	producer.Go(func() { produce(task, q) })
	for i := range 2 {
		if rows, err := consume(q.Reader(i), batches*vector.BatchSize, 0); err != nil || rows != batches*vector.BatchSize {
			t.Errorf("reader %d got %d rows: %v", i, rows, err)
		}
	}
	producer.Wait()
	metrics := task.Stats.Metrics()
	if writes := metrics["spill_write_count"]; writes == 0 || metrics["spill_write_bytes"]/writes < 1<<20 || task.Account.Used() != 0 {
		t.Errorf("%d bytes are still held, after %v", task.Account.Used(), metrics)
	}
}

func TestProducersStopForAReaderThatStops(t *testing.T) {
	task := exectest.NewTask(t, 1<<30)
	q := NewQueue(task, spill.Multicast, 1)
	defer q.Close()
	var producer sync.WaitGroup
	producer.Go(func() { produce(task, q) })
	if _, err := consume(q.Reader(0), 0, 4*idleAfter); !errors.Is(err, errLeft) {
		t.Error(err)
	}
	producer.Wait()
	if ahead := q.PeakRows() * 8; ahead > window+5*sharedChunkSize {
		t.Errorf("producers ran %d bytes ahead", ahead)
	}
}

// Readers start late, dawdle and leave early, while the query may be canceled or the disk fill.
// Whoever is not told of a failure gets every row, and nobody is left waiting.
func TestQueueUnderStress(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, task := rand.New(rand.NewPCG(seed, 0)), exectest.NewTask(t, 1<<30)
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			task.Env.Context, task.Env.Settings.SpillMode = ctx, settings.SpillForce
			allowed := []sqlerr.Code{"", "", sqlerr.QueryCanceled, sqlerr.DiskFull}[seed%4]
			switch allowed {
			case sqlerr.QueryCanceled:
				defer time.AfterFunc(time.Duration(random.IntN(20))*time.Millisecond, cancel).Stop()
			case sqlerr.DiskFull:
				task.Disk = temp.NewDisk("", 4<<20)
			}
			q := NewQueue(task, spill.Multicast, 4)
			defer q.Close()
			var all sync.WaitGroup
			all.Go(func() { produce(task, q) })
			previous := make(chan struct{})
			close(previous)
			for i := range 4 {
				most, pause := random.IntN(3*batches)*vector.BatchSize, time.Duration(random.IntN(2000))*time.Microsecond
				after, dependent, done := previous, random.IntN(2) == 0, make(chan struct{})
				previous = done
				all.Go(func() {
					defer close(done)
					if dependent {
						<-after
					}
					rows, err := consume(q.Reader(i), most, pause)
					if err == nil && rows != batches*vector.BatchSize || err != nil && !errors.Is(err, errLeft) && !sqlerr.Is(err, allowed) {
						t.Errorf("reader %d got %d rows: %v", i, rows, err)
					}
				})
			}
			all.Wait()
			if held := task.Account.Used(); allowed == "" && held != 0 {
				t.Errorf("%d bytes are still held", held)
			}
		})
	}
}
