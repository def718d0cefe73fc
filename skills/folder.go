package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// entry is a regular file or a folder.
type entry struct {
	path  string // as the author sees it
	real  string // with symbolic links resolved
	isDir bool
	size  int64
	above []string // the real paths of the folders that led here
}

func (e entry) isMain() bool { return !e.isDir && strings.EqualFold(path.Base(e.path), mainFile) }

// maxVisits is how many paths may lead to one folder. Symbolic links can double their number at each level.
const maxVisits = 64

// list returns the entries of dir that may be served.
func (l *loader) list(dir entry) []entry {
	l.visits[dir.real]++
	if l.visits[dir.real] > maxVisits {
		if l.visits[dir.real] == maxVisits+1 {
			l.fault(dir.real,
				fmt.Errorf("symbolic links lead to this folder over %d times: copy it in their place", maxVisits))
		}
		return nil
	}
	names, err := fs.ReadDir(l.fsys, dir.real)
	if err != nil {
		l.fault(dir.path, err)
	}
	above := append(slices.Clip(dir.above), dir.real)
	var entries []entry
	for _, n := range names {
		if strings.HasPrefix(n.Name(), ".") {
			continue
		}
		e := entry{path: path.Join(dir.path, n.Name()), above: above}
		var info fs.FileInfo
		e.real, err = resolve(l.fsys, dir.real, n.Name())
		if err == nil {
			info, err = fs.Stat(l.fsys, e.real)
		}
		switch {
		case err != nil:
			l.fault(e.path, err)
		case slices.Contains(above, e.real):
			l.fault(e.path, errLinkLoop)
		case info.IsDir() || info.Mode().IsRegular():
			e.isDir, e.size = info.IsDir(), info.Size()
			entries = append(entries, e)
		}
	}
	return entries
}

var (
	errLinkLoop    = errors.New("the symbolic link leads back to itself: remove it")
	errLinkOutside = errors.New("the symbolic link leaves the skills folder: copy its target in")
)

// resolve follows the symbolic links of dir/name, where dir has none. Links are
// needed (a Kubernetes volume is made of them), but os.DirFS would follow one
// anywhere, and so serve any file of the machine to every caller.
func resolve(fsys fs.FS, dir, name string) (string, error) {
	const maxLinks = 40 // as on Linux
	for rest, links := []string{name}, 0; len(rest) > 0; {
		next := path.Join(dir, rest[0])
		rest = rest[1:]
		if !fs.ValidPath(next) {
			return "", errLinkOutside
		}
		info, err := fs.Lstat(fsys, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			dir = next
			continue
		}
		target, err := fs.ReadLink(fsys, next)
		links++
		switch {
		case err != nil:
			return "", err
		case path.IsAbs(target):
			return "", errLinkOutside
		case links > maxLinks:
			return "", errLinkLoop
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return dir, nil
}
