// Package storage stores clp's local records and locks, under git's common directory.
package storage

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/secret"
)

// EncodeMasked is codec.Encode for a record whose free-text fields may quote a program.
func EncodeMasked[T any](record T) []byte { return secret.MaskRecord(codec.Encode(record)) }

// A Store is a directory of local records.
type Store string

// Path returns the path of a record or directory.
func (s Store) Path(name ...string) string {
	return filepath.Join(append([]string{string(s)}, name...)...)
}

// In returns the store in a subdirectory.
func (s Store) In(name ...string) Store { return Store(s.Path(name...)) }

// Lock blocks until it holds the file lock name, which the operating system releases if clp is killed.
func (s Store) Lock(name string) (unlock func(), err error) {
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(s.Path(name + ".lock")).Lock()
}

// A recordEnvelope stores a record with a checksum, so that a manual edit is detected.
type recordEnvelope struct {
	Checksum string          `json:"seal"`
	Record   json.RawMessage `json:"record"`
}

func computeChecksum(name string, record []byte) string {
	compact := bytes.NewBufferString(name)
	_ = json.Compact(compact, record) // invalid JSON gets a checksum that matches no record
	sum := sha256.Sum256(compact.Bytes())
	return hex.EncodeToString(sum[:])
}

// EncodeWithChecksum returns the file content that Save would write. Secrets in its free-text fields are masked.
func EncodeWithChecksum[T any](name string, record T) []byte {
	raw := EncodeMasked(record)
	return codec.Encode(recordEnvelope{computeChecksum(name, raw), raw})
}

// Save writes a record, which must be a struct.
func Save[T any](s Store, name string, record T) error {
	return files.WriteAtomically(s.Path(name), EncodeWithChecksum(name, record))
}

// CodeEdited is the code of the error that Load returns for a record that was edited by hand.
const CodeEdited = "record-edited"

// Load reads a record. It returns nil if the record does not exist.
func Load[T any](s Store, name string) (*T, error) {
	raw, err := os.ReadFile(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var envelope recordEnvelope
	if json.Unmarshal(raw, &envelope) != nil || envelope.Checksum != computeChecksum(name, envelope.Record) {
		return nil, finding.New(CodeEdited, "this record was edited by hand: its checksum does not match").At(s.Path(name), 0).
			WithFix("delete it; only clp writes records").Refuse()
	}
	return codec.Decode[T](s.Path(name), envelope.Record)
}

// Update calls modify on the record name under its lock, and saves it. A missing record starts as the zero value.
func Update[T any](s Store, name string, modify func(*T) error) error {
	unlock, err := s.Lock(name)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := Load[T](s, name)
	if err != nil {
		return err
	}
	if record == nil {
		record = new(T)
	}
	if err := modify(record); err != nil {
		return err
	}
	return Save(s, name, record)
}
