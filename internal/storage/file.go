package storage

import "os"

// A File is one record of type T, which must be a struct.
type File[T any] struct {
	store Store
	name  string
}

// File returns the record with that name. It reads nothing yet.
func (s Store) File[T any](name string) File[T] { return File[T]{s, name} }

// Path returns the path of the record's file.
func (f File[T]) Path() string { return f.store.Path(f.name) }

// Load reads the record. A missing one gives nil.
func (f File[T]) Load() (*T, error) { return Load[T](f.store, f.name) }

// Save writes the record.
func (f File[T]) Save(record T) error { return Save(f.store, f.name, record) }

// Update changes the record under its lock. A missing record starts empty.
func (f File[T]) Update(change func(*T) error) error { return Update(f.store, f.name, change) }

// Lock waits for the lock that Update takes.
func (f File[T]) Lock() (unlock func(), err error) { return f.store.Lock(f.name) }

// Delete removes the record, if it exists.
func (f File[T]) Delete() error { return os.RemoveAll(f.Path()) }
