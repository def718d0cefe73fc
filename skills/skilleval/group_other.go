//go:build !unix

package skilleval

import "os/exec"

func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
