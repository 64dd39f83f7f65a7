package cluster_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/server"
)

// TestMain also lets the test binary stand in for a node, which saves building another.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "node" {
		// Memberlist cannot be made to wait for its last probe, which ends by its own timeout.
		goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
		return
	}
	node, err := server.Start(nodeConfig(os.Args[2], os.Args[3], os.Args[4]))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(node.URL())
	_, _ = io.Copy(io.Discard, os.Stdin) // ends with the parent
}

// process is a node in a process of its own, and a client of it.
type process struct {
	*client
	command *exec.Cmd
	url     string
}

func startProcess(t *testing.T, store, name string) *process {
	t.Helper()
	p := &process{command: exec.Command(os.Args[0], "node", store, t.TempDir(), name)}
	p.command.Stderr = os.Stderr
	output, err := p.command.StdoutPipe()
	if err == nil {
		_, err = p.command.StdinPipe()
	}
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	p.url = strings.TrimSpace(line)
	p.client = connect(t, p.url)
	return p
}

// kill is kill -9. It is harmless if the process is dead already.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

// startProcesses starts n0, n1 and n2 on a store that has the table of numbers.
func startProcesses(t *testing.T) (store string, nodes []*process) {
	t.Parallel()
	store = t.TempDir()
	var clients []*client
	for i := range 3 {
		nodes = append(nodes, startProcess(t, store, fmt.Sprint("n", i)))
		clients = append(clients, nodes[i].client)
	}
	awaitNodes(clients)
	nodes[0].run(createNumbers)
	return store, nodes
}
