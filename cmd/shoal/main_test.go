package main

import (
	"context"
	"regexp"
	"strings"
	"testing"
)

func run(ctx context.Context, args ...string) (string, error) {
	var output strings.Builder
	command := newCommand()
	command.SetArgs(args)
	command.SetOut(&output)
	command.SetErr(&output)
	err := command.ExecuteContext(ctx)
	return output.String(), err
}

func TestDemoShowsEveryNodeWorking(t *testing.T) {
	output, err := run(t.Context(), "demo", "--once", "--rows", "500000")
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if work := regexp.MustCompile(`(?m)^ +node-\d +[1-9] +\d+$`).FindAllString(output, -1); len(work) != 3 {
		t.Errorf("%d of 3 nodes scanned:\n%s", len(work), output)
	}
}

func TestFlagsOverrideVariables(t *testing.T) {
	t.Setenv("SHOAL_STORE", t.TempDir())
	t.Setenv("SHOAL_NODE_NAME", "from-variable")
	t.Setenv("SHOAL_LISTEN", "not an address")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	output, err := run(stopped, "serve", "--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0")
	if err != nil || !strings.Contains(output, "msg=ready node=from-variable") {
		t.Errorf("got %v\n%s", err, output)
	}

	t.Setenv("SHOAL_MEMORY_LIMIT", "lots")
	if _, err := run(stopped, "serve"); err == nil || !strings.Contains(err.Error(), "SHOAL_MEMORY_LIMIT") {
		t.Errorf("a bad variable gave %v", err)
	}
}
