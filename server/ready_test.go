package server

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheStoreCheckFollowsTheStoreAndIsRare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pings, answer, unhang := 0, func(context.Context) error { return nil }, make(chan struct{})
		check := storeCheck{ping: func(ctx context.Context) error { pings++; return answer(ctx) }}
		for _, step := range []struct {
			name   string
			answer func(context.Context) error
			want   bool
		}{
			{"answers", answer, true},
			{"refuses", func(context.Context) error { return errors.New("refused") }, false},
			{"is silent", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, false},
			{"is back", answer, true},
			{"hangs", func(context.Context) error { <-unhang; return nil }, false},
		} {
			pings, answer = 0, step.answer
			first, second := check.reachable(), check.reachable()
			synctest.Wait()
			if first != step.want || second != step.want || pings != 1 {
				t.Errorf("a store that %s gave %v and %v, in %d pings", step.name, first, second, pings)
			}
			time.Sleep(reachableFor)
		}
		if check.reachable() || pings != 1 {
			t.Errorf("a hung store got %d pings", pings)
		}
		close(unhang)
	})
}
