package changes

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Cache computes the value of each key once. It is safe for concurrent use.
type Cache[T any] struct{ pending, done sync.Map }

// Get returns the result for key, and calls compute on first use.
func (c *Cache[T]) Get(key string, compute func() (T, error)) (T, error) {
	once, _ := c.pending.LoadOrStore(key, sync.OnceValues(func() (T, error) {
		value, err := compute()
		if err == nil {
			c.done.Store(key, value)
		}
		return value, err
	}))
	return once.(func() (T, error))()
}

// Peek returns the value for key if it has already been computed without error.
func (c *Cache[T]) Peek(key string) (value T, found bool) {
	if stored, found := c.done.Load(key); found {
		return stored.(T), true
	}
	return value, false
}

// MapParallel calls apply for each item on up to GOMAXPROCS goroutines, and returns the results in order.
func MapParallel[In, Out any](items []In, apply func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			results[i] = apply(items[i])
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return results
}
