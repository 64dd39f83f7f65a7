package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func newTask(slots int) *Task {
	return &Task{Env: function.NewEnv(context.Background()), Pool: NewPool(slots), Stats: &Stats{}}
}

func runEach(task *Task, workers, n int, work func(i int) error) error {
	return task.Pool.Do(func() error { return task.Each(workers, n, func() func(int) error { return work }) })
}

func TestTheEarliestMorselsErrorWins(t *testing.T) {
	task, later := newTask(2), make(chan struct{})
	err := runEach(task, 2, 100, func(i int) error {
		if i == 0 {
			return errors.Join(task.Await(later), errors.New("morsel 0"))
		}
		close(later)
		return fmt.Errorf("morsel %d", i)
	})
	if err == nil || err.Error() != "morsel 0" {
		t.Errorf("got %v", err)
	}
}

// With one slot, the second morsel can run only if the first gives it up while it waits.
func TestABlockedWorkerGivesItsSlotBack(t *testing.T) {
	task, ready := newTask(1), make(chan struct{})
	err := runEach(task, 2, 2, func(i int) error {
		if i == 1 {
			close(ready)
		}
		return task.Await(ready)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestThePoolBoundsWorkAndSurvivesAPanic(t *testing.T) {
	task := newTask(2)
	if err := runEach(task, 8, 8, func(int) error { panic("a bug") }); !sqlerr.Is(err, sqlerr.InternalError) {
		t.Errorf("a panic gives %v", err)
	}
	var running, done atomic.Int64
	err := runEach(task, 8, 1000, func(int) error {
		defer running.Add(-1)
		done.Add(1)
		if running.Add(1) > 2 {
			return errors.New("three workers are running")
		}
		return nil
	})
	if err != nil || done.Load() != 1000 {
		t.Errorf("%d morsels ran: %v", done.Load(), err)
	}
}
