//go:build linux

package agents

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
)

// insideMark is set in the environment of the copy of the tests that runs in the namespace.
const insideMark = "PORTICO_AGENTS_INSIDE"

// unavailable says why no agent can run here, if none can.
var unavailable error

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() || os.Getenv(insideMark) != "" {
		os.Exit(m.Run())
	}
	if unavailable = errors.Join(checkInstalled(), checkNamespaces()); unavailable != nil {
		os.Exit(m.Run())
	}
	// The tests mostly wait, so they all run at once on any number of cores.
	tests := isolated(append([]string{os.Args[0], "-test.parallel=64"}, os.Args[1:]...)...)
	tests.Env = append(os.Environ(), insideMark+"=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := tests.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// isolated returns a command that runs in a new network namespace. It has process ids of its own too, so
// that whatever an agent leaves running ends with it.
func isolated(command ...string) *exec.Cmd {
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	args = append(args, "sh", "-c", `PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"`, "sh")
	return exec.Command("unshare", append(args, command...)...)
}

func checkNamespaces() error {
	if out, err := isolated("true").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot make a network namespace: %w: %s", err, out)
	}
	return nil
}

func checkInstalled() error {
	if _, err := os.Stat("node_modules"); err != nil {
		return errors.New(`the agents are not installed: run "npm ci --ignore-scripts" in this folder`)
	}
	node := exec.Command("node", "-e", "process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)")
	if out, err := node.CombinedOutput(); err != nil {
		return fmt.Errorf("the agents need Node 24 on the path: %w: %s", err, out)
	}
	return nil
}

// needAgents skips a test that cannot run here. In CI it fails the test.
func needAgents(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("the agents take minutes")
	}
	if unavailable != nil && os.Getenv("CI") == "true" {
		t.Fatal(unavailable)
	}
	if unavailable != nil {
		t.Skip(unavailable)
	}
}

// onlyLoopback returns an error if a program could reach a network through one of the interfaces.
func onlyLoopback(interfaces []net.Interface) error {
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("refusing to start an agent where the interface %s exists", i.Name)
		}
	}
	return nil
}

func TestAnyOtherInterfaceIsRefused(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}
	if err := onlyLoopback([]net.Interface{loopback}); err != nil {
		t.Error(err)
	}
	for _, flags := range []net.Flags{0, net.FlagUp} {
		if onlyLoopback([]net.Interface{loopback, {Name: "eth0", Flags: flags}}) == nil {
			t.Errorf("an interface with the flags %q was allowed", flags)
		}
	}
}
