package dispatch

import (
	"sync"
	"time"
)

// Idle goroutines are ended this often, so that a quiet server keeps none.
const sweepInterval = time.Second

// workers runs tasks on goroutines that it keeps for a moment. A new goroutine
// must grow its stack for a handler chain, which costs more than a small handler does.
type workers struct {
	mu     sync.Mutex
	idle   []chan func()
	sweep  *time.Timer // pending while a goroutine may be idle
	closed bool
}

func (w *workers) run(task func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := len(w.idle) - 1
	if last < 0 {
		go w.work(task)
		return
	}
	w.idle[last] <- task
	w.idle = w.idle[:last]
}

func (w *workers) work(task func()) {
	tasks := make(chan func(), 1)
	for task != nil {
		task()
		if !w.rest(tasks) {
			return
		}
		task = <-tasks
	}
}

// rest marks a goroutine as idle, so that it can get another task. It reports false if no more will
// come.
func (w *workers) rest(tasks chan func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false
	}
	w.idle = append(w.idle, tasks)
	if w.sweep == nil {
		w.sweep = time.AfterFunc(sweepInterval, func() { w.dismiss(false) })
	}
	return true
}

func (w *workers) dismiss(forGood bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, tasks := range w.idle {
		close(tasks)
	}
	if w.sweep != nil {
		w.sweep.Stop()
	}
	w.idle, w.sweep, w.closed = nil, nil, w.closed || forGood
}
