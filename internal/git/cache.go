package git

import (
	"slices"
	"strings"
	"sync"

	"clp/internal/git/layout"
)

// An outputCache maps a directory and a command line to the command's output.
type outputCache struct {
	mutex   sync.Mutex
	outputs map[string]string
}

// runCached is Run for a command whose output depends only on the objects that revisions name.
// The output is cached if each revision is a full object id and the command succeeds.
func (r Repo) runCached(revisions []string, args ...string) (string, error) {
	const maxEntries = 32 // bounds the memory of a long-running command
	if r.cache == nil || len(r.env) > 0 || slices.ContainsFunc(revisions, func(revision string) bool { return !layout.IsObjectID(revision) }) {
		return r.Run(args...)
	}
	key := r.Dir + "\x00" + strings.Join(args, "\x00")
	r.cache.mutex.Lock()
	output, cached := r.cache.outputs[key]
	r.cache.mutex.Unlock()
	if cached {
		return output, nil
	}
	output, err := r.Run(args...)
	if err != nil {
		return output, err
	}
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	if r.cache.outputs == nil || len(r.cache.outputs) >= maxEntries {
		r.cache.outputs = map[string]string{}
	}
	r.cache.outputs[key] = output
	return output, nil
}
