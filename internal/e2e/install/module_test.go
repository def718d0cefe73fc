package install_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const (
	portico = "github.com/portico/portico"
	version = "v0.1.0"
	root    = "../../.."
)

// run returns what a command prints. env is added to the test's environment.
func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, data, 0o644))
}

// release returns a copy of the files that git would commit from the checkout.
func release(t *testing.T) string {
	dir := t.TempDir()
	names := run(t, root, nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join(root, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue // deleted, and not yet staged
		}
		check(t, err)
		write(t, filepath.Join(dir, name), data)
	}
	return dir
}

// publishZip puts the release in a file proxy, and returns the settings that
// fetch it from there and its dependencies from the proxy deps.
func publishZip(t *testing.T, release, deps string) []string {
	proxy := t.TempDir()
	var archive bytes.Buffer
	check(t, zip.CreateFromDir(&archive, module.Version{Path: portico, Version: version}, release))
	goMod, err := os.ReadFile(filepath.Join(release, "go.mod"))
	check(t, err)
	for name, data := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version":"` + version + `"}`),
		version + ".mod":  goMod,
		version + ".zip":  archive.Bytes(),
	} {
		write(t, filepath.Join(proxy, portico, "@v", name), data)
	}
	return []string{"GONOPROXY=none", "GOPROXY=file://" + proxy + "," + deps}
}

// publishGit is publishZip for a tagged repository, which git reads in place of the module's URL.
func publishGit(t *testing.T, release, deps string) []string {
	repo, config := t.TempDir(), filepath.Join(t.TempDir(), "gitconfig")
	write(t, config, []byte("[user]\nname = test\nemail = test@example.com\n"+
		"[url \"file://"+repo+"\"]\ninsteadOf = https://"+portico+"\n"))
	env := []string{"GIT_CONFIG_GLOBAL=" + config, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}
	run(t, repo, env, "git", "init", "--quiet")
	run(t, repo, env, "git", "--work-tree", release, "add", ".")
	run(t, repo, env, "git", "commit", "--quiet", "--message", version)
	run(t, repo, env, "git", "tag", version)
	return append(env, "GONOPROXY="+portico, "GOPROXY="+deps)
}
