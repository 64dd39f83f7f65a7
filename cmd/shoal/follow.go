package main

import (
	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/cmd/shoal/follower"
)

func newFollowCommand() *cobra.Command {
	var o follower.Options
	cmd := &cobra.Command{
		Use:   "follow SOURCE_URL",
		Short: "Keep a live copy of a PostgreSQL database",
		Long: "Check a PostgreSQL database, copy it, and have the cluster apply its changes from then on. The command returns once\n" +
			"the copy has caught up. Run it again to wait for one that was interrupted, and DROP SUBSCRIPTION to stop.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Out, o.Notes = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return withAdvice(follower.Run(cmd.Context(), args[0], o))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addURLFlag(flags, &o.URL)
	flags.StringVar(&o.Name, "name", "", "the subscription's name (default the source database's)")
	flags.StringArrayVar(&o.Schemas, "schema", nil, "follow this schema, with its views and new tables; may be repeated (default all)")
	flags.StringArrayVar(&o.Tables, "table", nil, "follow this table, named as in SQL; may be repeated")
	flags.StringArrayVar(&o.Except, "exclude-table", nil, "leave this table out; may be repeated")
	flags.StringVar(&o.Publication, "publication", "", "follow the tables of this publication, and make none")
	flags.BoolVar(&o.Once, "once", false, "only copy, which takes nothing but SELECT")
	flags.BoolVar(&o.DryRun, "dry-run", false, "only check the source")
	flags.BoolVar(&o.Verify, "verify", false, "compare each table's count and checksum with the source's")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "verify")
	for _, other := range []string{"table", "exclude-table", "once"} {
		cmd.MarkFlagsMutuallyExclusive("publication", other)
	}
	return cmd
}
