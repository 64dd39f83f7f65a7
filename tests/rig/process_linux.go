package rig

import "syscall"

// endWithParent keeps a node from outliving a test that panics or is killed.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
