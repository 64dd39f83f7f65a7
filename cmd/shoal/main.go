// Shoal is a distributed analytic SQL server that speaks PostgreSQL's protocol.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/settings"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "shoal:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "shoal",
		Short:             "A distributed analytic SQL server that speaks PostgreSQL's protocol",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(newServeCommand(), newDemoCommand(), newLoadCommand(), newFollowCommand(), newBackupCommand(), newHealthCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "shoal %s (PostgreSQL %s protocol, %s, %s/%s)\n",
				settings.Release, settings.PostgresRelease, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	})
	return root
}
