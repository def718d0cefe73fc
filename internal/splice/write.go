package splice

import (
	"bufio"
	"io"
	"sync"
)

type buffers struct {
	scratch []byte
	parts   [][]byte
	out     *bufio.Writer
}

const bufferSize = 256 << 10

var pool = sync.Pool{New: func() any {
	return &buffers{scratch: make([]byte, 0, bufferSize), out: bufio.NewWriterSize(nil, bufferSize)}
}}

// Write writes message to w with the values in place of their placeholders.
// First it calls announce, if that is not nil, with the number of bytes.
func (t *Table) Write(w io.Writer, message []byte, announce func(size int)) error {
	b := pool.Get().(*buffers)
	defer func() {
		clear(b.parts)
		b.parts = b.parts[:0]
		b.out.Reset(nil)
		pool.Put(b)
	}()

	scratch := b.scratch
	for t != nil {
		v, at, ok := t.take(message)
		if !ok {
			break
		}
		b.parts = append(b.parts, message[:at])
		message = message[at+len(v.placeholder):]
		if v.encode == nil {
			b.parts = append(b.parts, v.parts...)
			continue
		}
		scratch = v.encode(scratch[len(scratch):], v.parts[0])
		b.parts = append(b.parts, scratch)
	}
	b.parts = append(b.parts, message)

	if announce != nil {
		size := 0
		for _, part := range b.parts {
			size += len(part)
		}
		announce(size)
	}
	b.out.Reset(w)
	for _, part := range b.parts {
		_, _ = b.out.Write(part) // Flush reports the error
	}
	return b.out.Flush()
}
