package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object"
)

func newBackupCommand() *cobra.Command {
	var source, destination string
	var options object.Options
	cmd := &cobra.Command{
		Use:     "backup --store A --to B",
		Short:   "Copy one consistent snapshot of a store",
		Long:    "Copy one consistent snapshot of a store, which may be in use.\nThe copy is a store of its own: to restore it, serve it.",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
		RunE:    func(cmd *cobra.Command, _ []string) error { return backUp(cmd, source, destination, options) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&source, "store", "./shoal-data", "the store to copy: a directory, or s3://bucket/prefix")
	f.StringVar(&destination, "to", "", "where to put the copy: a directory, or s3://bucket/prefix")
	addS3Flags(f, &options.S3Endpoint, &options.S3PathStyle)
	return cmd
}

func backUp(cmd *cobra.Command, source, destination string, options object.Options) error {
	if destination == "" {
		return fmt.Errorf("--to must say where to put the copy of %s", source)
	}
	client := object.NewClient(options)
	from, err := client.Open(cmd.Context(), source)
	if err != nil {
		return err
	}
	to, err := client.Open(cmd.Context(), destination)
	if err != nil {
		return err
	}
	reported := time.Now()
	number, err := backup.Copy(cmd.Context(), from, to, func(done, total int64) {
		if done == total || time.Since(reported) >= time.Second {
			reported = time.Now()
			fmt.Fprintf(cmd.ErrOrStderr(), "copied %.1f of %.1f MB\n", float64(done)/(1<<20), float64(total)/(1<<20))
		}
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "%s is a copy of %s as of commit %d\n", destination, source, number)
	}
	return err
}
