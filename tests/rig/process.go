package rig

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var (
	prebuilt = flag.String("shoal", "", "the binary that processes run (default: build one)")
	// buildDir is removed by Main.
	buildDir string
)

var binary = sync.OnceValues(func() (path string, err error) {
	if *prebuilt != "" {
		return *prebuilt, nil
	}
	if buildDir, err = os.MkdirTemp("", "shoal-rig-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "shoal")
	// Leaving out the debugging tables halves the time to link.
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", path, "github.com/shoaldb/shoal/cmd/shoal").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// Binary returns the path of shoal, which is built once. The package's TestMain must call Main.
func Binary(t testing.TB) string {
	t.Helper()
	if !withCgo && *prebuilt == "" {
		t.Skip("needs cgo or -shoal: a node without cgo compiles its parser for seconds at each start, and these tests start dozens")
	}
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Launch describes a `shoal serve`. Unless Flags say otherwise it has two workers and free ports of 127.0.0.1.
type Launch struct {
	Store, Name string
	// Program is the binary to run, if not Binary's.
	Program string
	// Flags follow the rig's own, and so override them. Env holds NAME=value.
	Flags, Env []string
	// Through is a command that replaces itself with the node, such as `ip netns exec NAME`.
	Through []string
}

// Process is a node in a process of its own, which ends with its test. URL, HTTP and Log may be called at any time.
type Process struct {
	Launch
	t       testing.TB
	folder  string
	current atomic.Pointer[run]
}

// run is a Process from one start to its exit.
type run struct {
	process   *os.Process
	sql, http string
	exited    chan struct{}
	exitErr   error
}

// StartProcess returns once the node is ready. If the test fails, the end of the node's log is shown.
func StartProcess(t testing.TB, launch Launch) *Process {
	t.Helper()
	p := &Process{Launch: launch, t: t, folder: t.TempDir()}
	t.Cleanup(func() {
		p.Kill()
		if log := p.Log(); t.Failed() {
			t.Logf("the log of %s ends:\n%s", p.Name, log[max(0, len(log)-4<<10):])
		}
	})
	p.Restart()
	return p
}

// StartProcesses starts n0, n1 and so on, on a new store unless launch names one, and returns once they have met.
func StartProcesses(t testing.TB, size int, launch Launch) []*Process {
	t.Helper()
	launch.Store = cmp.Or(launch.Store, t.TempDir())
	nodes := make([]*Process, size)
	for i := range nodes {
		launch.Name = fmt.Sprint("n", i)
		nodes[i] = StartProcess(t, launch)
	}
	AwaitCluster(t, nodes...)
	return nodes
}

// AwaitCluster returns once each of the nodes sees exactly so many alive.
func AwaitCluster(t testing.TB, nodes ...*Process) {
	t.Helper()
	for _, node := range nodes {
		c := Dial(t, node.URL())
		c.AwaitAlive(len(nodes))
		c.HangUp()
	}
}

var readyLine = regexp.MustCompile(`msg=ready .*\bsql=(\S+) http=(\S+) `)

// Restart kills the node if it is running, and starts it from its Launch. Free ports are chosen anew.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	earlier := len(p.Log())
	r, err := p.start()
	if err != nil {
		p.t.Fatal(err)
	}
	defer p.current.Store(r)
	for deadline := time.After(Patience); ; {
		if ready := readyLine.FindStringSubmatch(p.Log()[earlier:]); ready != nil {
			r.sql, r.http = ready[1], ready[2]
			return
		}
		select {
		case <-r.exited:
			p.t.Fatalf("%s did not start: %v", p.Name, r.exitErr)
		case <-deadline:
			p.t.Fatalf("%s is still not ready", p.Name)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (p *Process) start() (*run, error) {
	log, err := os.OpenFile(p.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	program := p.Program
	if program == "" {
		program = Binary(p.t)
	}
	words := slices.Concat(p.Through, []string{
		program, "serve", "--store", p.Store, "--node-name", p.Name, "--temp-dir", p.TempDir(),
		"--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0", "--memory-limit", "384MB",
	}, p.Flags)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SHOAL_") })
	command := exec.Command(words[0], words[1:]...)
	command.Env = slices.Concat(inherited, []string{"GOMAXPROCS=2", "AWS_EC2_METADATA_DISABLED=true"}, p.Env)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, endWithParent()
	if err := command.Start(); err != nil {
		return nil, err
	}
	r := &run{process: command.Process, exited: make(chan struct{})}
	go func() {
		defer close(r.exited)
		r.exitErr = command.Wait()
	}()
	return r, nil
}

// URL returns what a client needs to connect as the superuser, with any password that Env gives it.
func (p *Process) URL() string {
	user := "shoal"
	for _, variable := range p.Env {
		if password, is := strings.CutPrefix(variable, "SHOAL_PASSWORD="); is {
			user += ":" + password
		}
	}
	return "postgres://" + user + "@" + p.current.Load().sql + "/shoal"
}

// HTTP returns the URL of one of the node's routes, such as "/metrics".
func (p *Process) HTTP(route string) string { return "http://" + p.current.Load().http + route }

// TempDir returns the folder of the node's spill files.
func (p *Process) TempDir() string { return filepath.Join(p.folder, "temp") }

func (p *Process) logPath() string { return filepath.Join(p.folder, "log") }

// Log returns what the node has logged in all its runs.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath()) // there is none before the first start
	return string(text)
}

// Kill is kill -9, and returns when the process is gone. It is harmless if that is so already.
func (p *Process) Kill() {
	if r := p.current.Load(); r != nil {
		_ = r.process.Kill()
		<-r.exited
	}
}

// Freeze is SIGSTOP.
func (p *Process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw is SIGCONT.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

// Reload sends SIGHUP.
func (p *Process) Reload() { p.signal(syscall.SIGHUP) }

// Drain is SIGTERM. Wait follows it.
func (p *Process) Drain() { p.signal(syscall.SIGTERM) }

// Wait returns how the process ended: nil for status 0.
func (p *Process) Wait() error {
	select {
	case <-p.current.Load().exited:
		return p.current.Load().exitErr
	case <-time.After(Patience):
		return errors.New(p.Name + " is still running")
	}
}

func (p *Process) signal(signal os.Signal) {
	if err := p.current.Load().process.Signal(signal); err != nil {
		p.t.Errorf("%v to %s: %v", signal, p.Name, err)
	}
}
