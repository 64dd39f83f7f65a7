package sort

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// chunkSize is the least size of a run's chunks, and half the most. It is small because a merge holds one of every run.
// Each column of a chunk also has headers, on disk and in the heap, which must not outweigh its rows.
func (s *sorting) chunkSize() int { return max(128<<10, 512*len(s.columns)) }

// runWriter gathers sorted rows.
type runWriter struct {
	task      *pipeline.Task
	rows      *spill.Buffer
	toDisk    bool
	chunkSize int
	pending   int // bytes, roughly, that are not yet written
}

func (s *sorting) newRun(toDisk bool) *runWriter {
	return &runWriter{task: s.task, rows: s.spiller.NewBuffer(s.columns), toDisk: toDisk, chunkSize: s.chunkSize()}
}

// add appends the listed rows of a batch.
func (w *runWriter) add(b *vector.Batch, rows []int32) error {
	width := b.Size()/b.Len + 1
	for step := min(vector.BatchSize, w.chunkSize/width+1); len(rows) > 0; {
		n := min(step, len(rows))
		w.rows.AppendRows(b.Columns, rows[:n])
		rows, w.pending = rows[n:], w.pending+n*width
		if w.pending < w.chunkSize {
			continue
		}
		if err := w.end(); err != nil {
			return err
		}
	}
	return nil
}

// end writes what is pending.
func (w *runWriter) end() error {
	w.pending = 0
	if w.toDisk {
		if err := w.rows.Spill(); err != nil {
			return err
		}
	}
	return w.task.Yield()
}

func (s *sorting) merge(runs []*spill.Buffer, next pipeline.LocalSink) error {
	streams := make([]Stream, len(runs))
	for i, run := range runs {
		streams[i] = spill.Stream(run.Chunks())
	}
	return Merge(s.keys, s.columns, streams, next)
}

// combineRuns merges neighbours, on disk, until one merge has room for a chunk of each run that is left.
func (s *sorting) combineRuns() error {
	for {
		fanIn := max(2*s.task.Workers(), int(s.spiller.Room())/(2*s.chunkSize()))
		if len(s.runs) <= fanIn*s.task.Workers() {
			return nil
		}
		combined := make([]*spill.Buffer, (len(s.runs)+fanIn-1)/fanIn)
		// A worker is always granted some room, so under a small budget not all can merge at once.
		const writerChunks = 4 // the rows being gathered, their encoding, and its compression
		fitting := int(s.task.Account.Room()) / ((fanIn + writerChunks) * 2 * s.chunkSize())
		err := s.task.Each(min(max(fitting, 1), s.task.Workers()), len(combined), func() func(int) error {
			return func(i int) error {
				run := s.newRun(true)
				combined[i] = run.rows
				add := pipeline.Push(func(b *vector.Batch) error { return run.add(b, vector.AllRows(b.Len)) })
				if err := s.merge(s.runs[i*fanIn:min((i+1)*fanIn, len(s.runs))], add); err != nil {
					return err
				}
				return run.end()
			}
		})
		s.runs = combined
		if err != nil {
			return err
		}
	}
}
