package join

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// runPartitioned finishes a join whose build did not fit in memory.
func (j *joining) runPartitioned(node *plan.Join, left pipeline.Input) error {
	build, err := j.collectPartitions(&j.build)
	if err != nil {
		return err
	}
	err = left(func(*pipeline.Worker) pipeline.LocalSink { return j.shaped(&j.probe, j.newLocalRows(&j.probe).scatter) })
	if err != nil {
		return err
	}
	probe, err := j.collectPartitions(&j.probe)
	if err != nil {
		return err
	}
	if mayReverse(j.task, node) && 2*probe.Size() < build.Size() {
		j.task.Stats.Add("reversed_on_disk", 1)
		j, build, probe = j.mirrored(node), probe, build
	}
	return j.task.Morsels(j.task.Workers(), spill.Fanout, j.out, func(next pipeline.LocalSink) func(int) error {
		p := newProber(j.task, j.shape, next)
		return func(i int) error { return j.joinPartition(p, build, probe, i) }
	})
}

// collectPartitions puts all that the local sinks hold on disk, which leaves their memory to what runs next.
func (j *joining) collectPartitions(s *side) (*spill.Partitions, error) {
	err := j.task.Each(j.task.Workers(), len(j.locals), func() func(int) error {
		return func(i int) error {
			defer j.locals[i].rows.Free()
			if err := j.locals[i].partition(); err != nil {
				return err
			}
			return j.locals[i].partitions.Spill()
		}
	})
	all := j.newPartitions(s)
	for _, l := range j.locals {
		all.Take(l.partitions)
	}
	j.locals = nil
	return all, err
}

func (j *joining) joinPartition(p *prober, build, probe *spill.Partitions, i int) error {
	if !build.Oversized(i) {
		return j.joinBuffers(p, build.Partition(i), probe.Partition(i))
	}
	build, err := build.Split(i)
	if err != nil {
		return err
	}
	probe, err = probe.Split(i)
	for piece := 0; piece < spill.Fanout && err == nil; piece++ {
		err = j.joinPartition(p, build, probe, piece)
	}
	return err
}

// joinBuffers loads as much of build as fits and streams all of probe past it, as
// often as it takes. More than once is rare: one key has more rows than memory holds.
func (j *joining) joinBuffers(p *prober, build, probe *spill.Buffer) error {
	defer build.Free()
	defer probe.Free()
	chunks := build.Chunks()
	probeRows, _ := probe.Extent()
	if len(chunks) == 0 && !j.keepsLoneProbe() || probeRows == 0 && !j.tracksBuild() {
		return nil
	}
	marks := memory.Zeroed[bool](j.task.Account, 3*probeRows)
	defer memory.Free(j.task.Account, marks)
	all := verdicts{marks[:probeRows], marks[probeRows : 2*probeRows], marks[2*probeRows:]}
	for {
		n := fitting(chunks, j.spiller.Room())
		if err := j.joinPiece(p, chunks[:n], probe, all, n == len(chunks)); err != nil || n == len(chunks) {
			return err
		}
		chunks = chunks[n:]
	}
}

// fitting returns how many leading chunks to load: at least one, if there is one.
func fitting(chunks []*spill.Chunk, room int64) int {
	rows := 0
	for i, chunk := range chunks {
		room, rows = room-int64(chunk.Size), rows+chunk.Rows
		if i > 0 && (room < 0 || rows > maxTableRows) {
			return i
		}
	}
	return len(chunks)
}

func (j *joining) joinPiece(p *prober, build []*spill.Chunk, probe *spill.Buffer, all verdicts, last bool) error {
	account := j.task.Account.Child("a partition of a join", 0)
	defer account.Close()
	rows := vector.NewTable(j.build.types(), account)
	for _, chunk := range build {
		if err := chunk.Read(func(b *vector.Batch) error { rows.Append(b); return nil }); err != nil {
			return err
		}
	}
	t, err := newTable(j.task.Env.Context, j.shape, rows, account)
	if err != nil {
		return err
	}
	err = probe.Scan(func(b *vector.Batch) error {
		var v verdicts
		v, all = all.split(b.Len)
		if err := p.match(t, b, v); err != nil || !last {
			return err
		}
		return p.conclude(v)
	})
	if err != nil || !j.tracksBuild() {
		return err
	}
	return p.pushBuild(t, 0, t.rows)
}
