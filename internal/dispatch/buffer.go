package dispatch

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// Weight is how much memory one buffered byte counts as: the byte, the copy that
// is made of it, and the garbage that builds up between collections.
const Weight = 3

// Errors of a [Buffer], besides those for which [Busy] is true.
var (
	ErrTooLarge = errors.New("over the size limit")
	ErrReleased = errors.New("the buffer was released")
)

const (
	minRead  = 512
	maxChunk = 256 << 10
)

// Buffer collects bytes that arrive in pieces, and charges an account for them.
// It has one writer, but any goroutine may release it.
type Buffer struct {
	Account *Account
	// Limit is how many bytes it may hold.
	Limit int64
	// Expected is how many will probably come, or 0.
	Expected int64

	mu       sync.Mutex
	chunks   [][]byte // joined once at the end, which costs less memory than growing one
	first    [1][]byte
	size     int64
	charged  int64
	released bool
}

// Write adds all of p. If it returns an error, it may have added only a part.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size+int64(len(p)) > b.Limit {
		return 0, ErrTooLarge
	}
	n := copy(b.spare(), p)
	b.advance(n)
	rest := p[n:]
	if len(rest) == 0 {
		return n, nil
	}
	room := max(b.nextChunk(), len(rest))
	if err := b.charge(room); err != nil {
		return n, err
	}
	if room == len(rest) {
		b.add(bytes.Clone(rest)[:room:room]) // unlike make, it clears no memory first
	} else {
		b.add(append(make([]byte, 0, room), rest...))
	}
	return len(p), nil
}

// ReadFrom adds all that r has.
func (b *Buffer) ReadFrom(r io.Reader) (int64, error) {
	for total := int64(0); ; {
		spare, err := b.makeRoom()
		if err != nil {
			return total, err
		}
		n, err := r.Read(spare)
		total += int64(n)
		if fault := b.keep(n); fault != nil {
			return total, fault
		}
		if errors.Is(err, io.EOF) {
			return total, nil
		}
		if err != nil {
			return total, err
		}
	}
}

func (b *Buffer) makeRoom() ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.spare()) > 0 {
		return b.spare(), nil
	}
	// Allow one byte more than expected, so that there is room for the read that finds the end.
	room := b.nextChunk() + 1
	if b.size >= b.Expected {
		room = max(room, minRead)
	}
	if err := b.charge(room); err != nil {
		return nil, err
	}
	b.add(make([]byte, 0, room))
	return b.spare(), nil
}

func (b *Buffer) keep(n int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.released {
		return ErrReleased
	}
	b.advance(n)
	if b.size > b.Limit {
		return ErrTooLarge
	}
	return nil
}

// nextChunk lets small pieces share chunks of growing size.
func (b *Buffer) nextChunk() int {
	if b.size < b.Expected {
		return int(min(b.Expected-b.size, maxChunk))
	}
	return int(min(b.size, maxChunk))
}

func (b *Buffer) charge(room int) error {
	if b.released {
		return ErrReleased
	}
	cost := Weight * int64(room)
	if err := b.Account.Take(Usage{Bytes: cost}); err != nil {
		return err
	}
	b.charged += cost
	return nil
}

func (b *Buffer) add(chunk []byte) {
	if b.chunks == nil {
		b.chunks = b.first[:0]
	}
	b.chunks = append(b.chunks, chunk)
	b.size += int64(len(chunk))
}

// spare returns the unused end of the last chunk.
func (b *Buffer) spare() []byte {
	if len(b.chunks) == 0 {
		return nil
	}
	last := b.chunks[len(b.chunks)-1]
	return last[len(last):cap(last)]
}

// advance counts n bytes of the spare end as used.
func (b *Buffer) advance(n int) {
	if n > 0 {
		last := &b.chunks[len(b.chunks)-1]
		*last = (*last)[:len(*last)+n]
		b.size += int64(n)
	}
}

// Bytes hands over the content, which stays charged until the buffer is released
// or its account closed.
func (b *Buffer) Bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	chunks, only := b.chunks, b.first[0]
	defer b.drop()
	if len(chunks) == 1 {
		return only
	}
	return bytes.Join(chunks, nil)
}

// Start returns a copy of the first n bytes, or of all if there are fewer.
func (b *Buffer) Start(n int) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	var start []byte
	for _, chunk := range b.chunks {
		start = append(start, chunk[:min(len(chunk), n-len(start))]...)
	}
	return start
}

// Release drops the content and returns its charge. Nothing more can be added.
func (b *Buffer) Release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.charged > 0 {
		b.Account.Give(Usage{Bytes: b.charged})
	}
	b.drop()
	b.charged, b.released = 0, true
}

func (b *Buffer) drop() { b.chunks, b.first[0] = nil, nil }
