package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// ExpirePartitions drops those that their tables' retention no longer keeps. It runs DROP TABLE, so that all
// which protects a table from that protects it from this. What another node drops first is no failure.
func (e *Engine) ExpirePartitions(ctx context.Context) (failures error) {
	now := time.Now()
	for _, partition := range e.Transactions.ExpiredPartitions(now) {
		err := e.expire(ctx, partition, now)
		if ctx.Err() != nil {
			return nil
		} else if err != nil && !sqlerr.Is(err, sqlerr.SerializationFailure) {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", partition.Name, err))
		}
	}
	return failures
}

func (e *Engine) expire(ctx context.Context, partition txn.ExpiredPartition, now time.Time) error {
	parsed, err := parse.Split("DROP TABLE IF EXISTS " + text.QuoteIdentifier(partition.Name.Schema) + "." + text.QuoteIdentifier(partition.Name.Name))
	if err != nil {
		return err
	}
	// Every statement on the table would queue behind a DROP that waits.
	login := Login{Role: access.System.ID, User: "partition_retention", Database: partition.Database, Options: []Option{{"lock_timeout", "1s"}}}
	backend, err := e.Connect(ctx, login, NoClient{})
	if err != nil {
		return err
	}
	defer backend.Close()
	tx := backend.Begin()
	x, err := tx.Start(Request{Prepared: &Prepared{Statement: parsed[0]}})
	if err != nil {
		tx.Rollback()
		return err
	}
	err = x.Watch(func() error { return x.Run(InBlock, Discard) })
	// The node may have been behind the log, so the snapshot that the name was looked up in has the last word.
	table, _ := viewOf(x.env).store.Relation(partition.Name).(*catalog.Table)
	expired := table != nil && table.Parent != nil &&
		slices.ContainsFunc(table.Parent.Expired(now.UnixMicro()), func(p *catalog.Partition) bool { return p.ID == table.ID })
	x.Log(err)
	x.Close()
	if err != nil || !expired {
		tx.Rollback()
		return err
	}
	return tx.Commit()
}
