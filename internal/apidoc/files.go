package apidoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/yamltree"
)

// MaxBytes is the size of the largest document, all its files together.
const MaxBytes = 64 << 20

var errTooLarge = fmt.Errorf("the document is larger than %d MiB", MaxBytes>>20)

// files is a document and the files that it refers to, each read once.
type files struct {
	fsys    fs.FS
	name    string
	main    *jsontree.Finder
	others  map[string]file
	order   []string
	targets map[string]*node
	room    int
}

type file struct {
	finder *jsontree.Finder
	err    error
}

func newFiles(data []byte, fsys fs.FS, name string) (*files, error) {
	f := &files{fsys: fsys, name: name, others: map[string]file{}, targets: map[string]*node{}, room: MaxBytes}
	root, err := f.parse(data)
	f.main = &jsontree.Finder{Root: root}
	return f, err
}

// ReadFile reads an open file and closes it. It stops at MaxBytes.
func ReadFile(file fs.File) ([]byte, error) {
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return nil, errTooLarge
	} else if err == nil {
		data.Grow(int(max(info.Size(), 0)) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(file, MaxBytes+1))
	return data.Bytes(), err
}

func (f *files) parse(data []byte) (*node, error) {
	if len(data) > f.room {
		return nil, errTooLarge
	}
	f.room -= len(data)
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the document is not UTF-8 text: save it as UTF-8")
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		root, err := yamltree.Parse(data)
		if root.Is(jsontree.Null) {
			return nil, errors.New("the document is empty")
		}
		return root, err
	}
	root, err := jsontree.ParseDocument(data)
	if err == nil || errors.Is(err, jsontree.ErrTooManyNodes) {
		return root, err
	}
	if root, yamlErr := yamltree.Parse(data); yamlErr == nil { // YAML's flow style starts as JSON does
		return root, nil
	}
	return nil, fmt.Errorf("invalid JSON: %w", err)
}

// resolve returns the target of a reference that is relative to the main file.
func (f *files) resolve(ref string) (*node, error) {
	if n := f.targets[ref]; n != nil {
		return n, nil
	}
	location, fragment, _ := strings.Cut(strings.TrimSpace(ref), "#")
	in, err := f.open(location)
	if err != nil {
		// The location may be a name, with no file behind it.
		in = &jsontree.Finder{Root: f.main.Identified(location)}
		if in.Root == nil {
			return nil, fmt.Errorf("$ref %q: %w", ref, err)
		}
	}
	n := in.Find(fragment)
	if n == nil {
		return nil, fmt.Errorf("$ref %q points to nothing", ref)
	}
	f.targets[ref] = n
	return n, nil
}

func remote(location string) bool {
	return strings.Contains(location, ":") || strings.HasPrefix(location, "/")
}

func (f *files) open(location string) (*jsontree.Finder, error) {
	if location == "" {
		return f.main, nil
	}
	if remote(location) {
		return nil, errors.New("URLs and absolute paths are never read; copy the file beside the document and use a " +
			"relative path")
	}
	relative := location
	if plain, err := url.PathUnescape(location); err == nil {
		relative = plain
	}
	name := path.Join(path.Dir(f.name), strings.ReplaceAll(relative, `\`, "/"))
	switch {
	case f.fsys == nil:
		return nil, errors.New("it is in another file; load the document with AddFS or AddFile")
	case !fs.ValidPath(name):
		return nil, errors.New("it is outside the document's folder or file system")
	case name == f.name:
		return f.main, nil
	}
	other, ok := f.others[name]
	if !ok {
		other.finder, other.err = f.load(name)
		if other.err == nil {
			localize(other.finder.Root)
			rebase(other.finder.Root, location)
			f.order = append(f.order, name)
		}
		f.others[name] = other
	}
	return other.finder, other.err
}

func (f *files) load(name string) (*jsontree.Finder, error) {
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	root, err := f.parse(data)
	return &jsontree.Finder{Root: root}, err
}

// rebase makes the references in the file at location relative to the main
// file, so that a node need not know which file it is in.
func rebase(root *node, location string) {
	done := map[*node]bool{} // a YAML alias reaches a node again
	root.Walk(func(n *node, at []string) {
		if n.Kind != jsontree.String || !isReference(n, at) || done[n] {
			return
		}
		done[n] = true
		switch target, fragment, _ := strings.Cut(n.Text, "#"); {
		case target == "":
			n.Text = location + "#" + fragment
		case !remote(target):
			n.Text = path.Join(path.Dir(location), target) + "#" + fragment
		}
	})
}

// roots yields each file that was read, after the prefix of pointers into it.
func (f *files) roots() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		if !yield("", f.main.Root) {
			return
		}
		for _, name := range f.order {
			if !yield(name+"#", f.others[name].finder.Root) {
				return
			}
		}
	}
}
