//go:build unix

package skilleval

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd and leaves none of its children behind: an agent is often a
// wrapper, and what it started would go on spending the user's money.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = cmd.Cancel() }() // fails if none is left
	return cmd.Wait()
}
