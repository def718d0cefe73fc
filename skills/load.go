package skills

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
)

// The limits of the MCP Skills extension, for one skill.
const (
	maxFiles = 512
	maxBytes = 16 << 20
)

// Load returns the skills in fsys, in name order.
//
// Every folder that holds a SKILL.md is a skill, at any depth, so an [embed.FS]
// needs no [fs.Sub], and fsys may itself be one skill. Files and folders whose
// names start with a dot are left out. A symbolic link is followed only while
// it stays inside fsys.
//
// The error lists every fault, each with its file. Finding no skill is a fault.
func Load(fsys fs.FS) ([]Skill, error) {
	if fsys == nil {
		return nil, errors.New("skills: the file system is nil: pass an embed.FS or os.DirFS(folder)")
	}
	l := loader{fsys: fsys, folders: map[string]string{}, visits: map[string]int{}}
	l.find(entry{path: top(fsys), real: top(fsys)})
	if len(l.faults) > 0 {
		return nil, l.faults.Err()
	}
	if len(l.skills) == 0 {
		return nil, errors.New("skills: no folder holds a SKILL.md: give each skill a folder with that file in it")
	}
	slices.SortFunc(l.skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return l.skills, nil
}

// top returns the folder that a go:embed line named, which may be a hidden one
// such as .agents/skills. Any other file system is read from its root.
func top(fsys fs.FS) string {
	dir := "."
	for _, embedded := fsys.(embed.FS); embedded; {
		entries, err := fs.ReadDir(fsys, dir)
		if err != nil || len(entries) != 1 || !entries[0].IsDir() {
			break
		}
		dir = path.Join(dir, entries[0].Name())
	}
	return dir
}

type loader struct {
	fsys    fs.FS
	skills  []Skill
	folders map[string]string // by skill name
	visits  map[string]int    // by a folder's real path
	faults  startup.Faults
}

func (l *loader) fault(file string, err error) {
	l.faults.Add(text.Error(fmt.Errorf("skills: %s: %w", file, err)))
}

// find loads the skills at or below dir, and reports whether there were any.
func (l *loader) find(dir entry) bool {
	entries := l.list(dir)
	if slices.ContainsFunc(entries, entry.isMain) {
		l.load(dir, entries)
		return true
	}
	found, stray := false, ""
	for _, e := range entries {
		if e.isDir {
			found = l.find(e) || found
		} else if isMarkdown(e.path) && !strings.EqualFold(path.Base(e.path), "README.md") {
			stray = path.Base(e.path)
		}
	}
	if !found && stray != "" {
		// Skipping the folder would silently drop a skill whose file is misnamed.
		l.fault(dir.path, fmt.Errorf("the folder has %s but no SKILL.md: add one, or move the folder out", stray))
		return true
	}
	return found
}

func (l *loader) load(dir entry, entries []entry) {
	files, err := l.read(dir, entries)
	if err != nil {
		l.fault(dir.path, err)
		return
	}
	for _, f := range files {
		if isMarkdown(f.Path) && !utf8.Valid(f.Data) {
			l.fault(path.Join(dir.path, f.Path), errors.New("the file is not UTF-8: save it as UTF-8"))
		}
	}
	i := slices.IndexFunc(files, func(f File) bool { return f.Path == mainFile })
	if i < 0 || !utf8.Valid(files[i].Data) {
		return // already reported
	}
	skill, faults := parse(files[i].Text())
	if folder := path.Base(dir.path); skill.Name != "" && folder != "." && folder != skill.Name {
		faults.Addf("the name %q is not the folder's, %q: make them the same", skill.Name, folder)
	} else if other, taken := l.folders[skill.Name]; taken && skill.Name != "" {
		faults.Addf("the name %q is taken by %s: rename one", skill.Name, other)
	}
	for _, err := range faults {
		l.fault(path.Join(dir.path, mainFile), err)
	}
	skill.Files = files
	l.folders[skill.Name] = dir.path
	l.skills = append(l.skills, skill)
}

// read returns the files of the skill in dir, whose entries are given.
func (l *loader) read(dir entry, queue []entry) ([]File, error) {
	var files []File
	var size int64
	hasMain := false
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if e.isDir {
			queue = append(queue, l.list(e)...)
			continue
		}
		size += e.size
		if size > maxBytes {
			return nil, fmt.Errorf("the skill is over %d MiB: move large files out", maxBytes>>20)
		}
		if len(files) == maxFiles {
			return nil, fmt.Errorf("the skill has over %d files: move some out", maxFiles)
		}
		name := strings.TrimPrefix(e.path, dir.path+"/")
		if strings.EqualFold(name, mainFile) {
			if hasMain {
				return nil, errors.New("two files are named SKILL.md but for letter case: keep one")
			}
			name, hasMain = mainFile, true
		}
		data, err := fs.ReadFile(l.fsys, e.real)
		if err != nil {
			l.fault(e.path, err)
			continue
		}
		files = append(files, File{Path: name, Data: data})
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}
