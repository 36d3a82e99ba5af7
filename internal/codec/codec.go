// Package codec encodes and decodes the versioned JSON of every record.
package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"clp/internal/files"
	"clp/internal/finding"
)

// Version is the format version of every record, local or committed.
const Version = 1

// Now returns the current time as records store it: in UTC, in whole seconds.
func Now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// Encode returns a record as indented JSON, with the format version as its first field.
func Encode[T any](record T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(record); err != nil {
		panic(err) // every record type can be encoded
	}
	fields := bytes.TrimPrefix(out.Bytes(), []byte("{"))
	if bytes.HasPrefix(fields, []byte("\n")) {
		fields = append([]byte(","), fields...)
	}
	return append(fmt.Appendf(nil, "{\n  \"version\": %d", Version), fields...)
}

// Decode parses raw, the output of Encode, or returns nil if raw is nil. Errors name file.
func Decode[T any](file string, raw []byte) (*T, error) {
	if raw == nil {
		return nil, nil
	}
	var header struct{ Version int }
	record := new(T)
	raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	err := json.Unmarshal(raw, &header)
	if err == nil && header.Version > Version {
		return nil, finding.New("record-version", "the record has format %d, and this clp reads format %d", header.Version, Version).
			At(file, 0).WithFix("upgrade clp").Invalid()
	}
	if err != nil || header.Version != Version || json.Unmarshal(raw, record) != nil {
		return nil, finding.New("record", "the record is not as clp wrote it").At(file, 0).WithFix("restore it with git checkout, or delete it").Invalid()
	}
	return record, nil
}

// Read reads a record from a project's files. It returns nil if name does not exist.
func Read[T any](source files.Source, name string) (*T, error) {
	raw, err := source.Read(name)
	if err != nil {
		return nil, err
	}
	return Decode[T](name, raw)
}
