package server_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/volume"
)

// smallDisk returns a folder on a file system of 32 MB. To mount it, the test is run again
// in a namespace of its own; the outer run gets "", and has nothing more to do.
func smallDisk(t *testing.T) string {
	const variable = "SHOAL_TEST_SMALL_DISK"
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=32m"); err != nil {
			t.Skip("cannot mount a tmpfs:", err)
		}
		return dir
	}
	again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"="+t.TempDir())
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%s", output)
	} else if err != nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("it needs a mount namespace: %v %s", err, output)
	}
	return ""
}

func TestAFullDiskCanBeReadAndFreed(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	fillers := 0
	fill := func() {
		fillers++
		if err := os.WriteFile(filepath.Join(disk, fmt.Sprint(fillers)), make([]byte, 32<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
	}
	config := server.Config{Store: filepath.Join(disk, "store")}
	node := start(t, config)
	connect(t, node.URL()).expect(`create table kept as select 1 n; create table large as select md5(n::text) from generate_series(1, 200000) n`, "")
	node.Close()

	fill()
	node = start(t, config)
	c := connect(t, node.URL())
	c.expect(`select count(*) from large`, "200000")
	fill()
	c.expect(`insert into kept values (2)`, "53100")
	c.expect(`drop table large`, "")
	fill()
	c.expect(`alter system set history_retention = '1s'`, "")
	for deadline := time.Now().Add(30 * time.Second); volume.Of(disk).Free < 2<<20; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the table's files were not deleted")
		}
	}
	c.expect(`insert into kept values (3); select sum(n) from kept`, "4")
	node.Close()

	// With no ballast left, a node cannot even register.
	if err := os.RemoveAll(filepath.Join(config.Store, ".staging")); err != nil {
		t.Fatal(err)
	}
	fill()
	node = start(t, config)
	connect(t, node.URL()).expect(`select sum(n) from kept`, "4")
	if status, _ := get(node, "/readyz"); status != http.StatusOK {
		t.Errorf("/readyz gave %d", status)
	}
}
