package fleet

import "syscall"

// dieWithParent keeps a crashed or killed run from leaving servers behind.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
