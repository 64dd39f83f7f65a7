package faults_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestSIGHUPReloadsAndDoesNotStopANode(t *testing.T) {
	node := rig.StartProcesses(t, 1, rig.Launch{})[0]
	c := rig.Dial(t, node.URL())
	node.Reload()
	for deadline := time.Now().Add(10 * time.Second); !strings.Contains(node.Log(), "reloaded"); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the log has:\n%s", node.Log())
		}
	}
	c.Want("SELECT 1", "1")
}
