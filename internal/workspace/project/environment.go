package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clp/internal/files"
	"clp/internal/storage"
)

// Each change has a range of ports, below the operating system's ephemeral ports.
const (
	firstPort      = 20000
	portsPerChange = 10
	portRangeCount = 1200
	portsFile      = "ports.json"
)

type portAllocations struct {
	// Ranges maps a change's records directory to the index of its port range.
	Ranges map[string]int `json:"taken"`
}

// allocatePorts returns the first port of the range of change, which it allocates on the first call.
func (r *Repo) allocatePorts(change string) (port int, err error) {
	store, owner := r.getSharedStore(), r.ChangeStore(change).Path()
	if err := os.MkdirAll(owner, 0o777); err != nil {
		return 0, err
	}
	if allocations, _ := storage.Load[portAllocations](store, portsFile); allocations != nil {
		if index, found := allocations.Ranges[owner]; found {
			return firstPort + index*portsPerChange, nil
		}
	}
	err = storage.Update(store, portsFile, func(allocations *portAllocations) error {
		ranges := map[string]int{}
		for recordsDir, index := range allocations.Ranges {
			if files.IsDir(recordsDir) { // it is deleted when the change ends
				ranges[recordsDir] = index
			}
		}
		if _, found := ranges[owner]; !found {
			ranges[owner] = r.findFreeRange(slices.Collect(maps.Values(ranges)))
		}
		allocations.Ranges, port = ranges, firstPort+ranges[owner]*portsPerChange
		return nil
	})
	return port, err
}

// findFreeRange returns a range index that is not in used, if there is one. The search
// starts at a hash of the repository's path, so that two repositories rarely collide.
func (r *Repo) findFreeRange(used []int) int {
	sum := sha256.Sum256([]byte(r.Directories.Common))
	index := int(binary.BigEndian.Uint16(sum[:])) % portRangeCount
	for attempt := 0; slices.Contains(used, index) && attempt < portRangeCount; attempt++ {
		index = (index + 1) % portRangeCount
	}
	return index
}

// TemporaryDir returns the parent of a change's build and temporary directories.
func (r *Repo) TemporaryDir(change string) string {
	sum := sha256.Sum256([]byte(r.ChangeStore(change).Path()))
	return filepath.Join(os.TempDir(), fmt.Sprintf("clp-%d-%x", os.Getuid(), sum[:5]))
}

// PrepareEnvironment returns the variables for a change's agents, checks and services: BuildIsolationVariables, and those that
// redirect paths from other checkouts to the change's worktree, or to the current checkout if there is none.
// It completes that worktree and relocates its dependencies first, and refuses if commands would still load another checkout's code.
func (r *Repo) PrepareEnvironment(change string) ([]string, error) {
	return r.PrepareEnvironmentIn(r.CurrentCheckout, change)
}

// PrepareEnvironmentIn is PrepareEnvironment for commands that run in checkout unless the change has a worktree.
func (r *Repo) PrepareEnvironmentIn(checkout Checkout, change string) ([]string, error) {
	vars, varsErr := r.BuildIsolationVariables(change)
	checkouts, err := r.ListCheckouts()
	if err := cmp.Or(varsErr, err); err != nil {
		return nil, err
	}
	writable := false
	if index := slices.IndexFunc(checkouts, func(c Checkout) bool { return c.Change() == change }); index >= 0 {
		checkout = checkouts[index]
		directories, err := r.Git.In(checkout.Top).GetDirectories()
		if err != nil {
			return nil, err
		}
		writable = directories.Git != directories.Common // the main checkout is the user's
		if err := r.completeCheckout(checkout, directories, checkouts); err != nil {
			return nil, err
		}
	}
	vars, unresolved, err := r.relocateDependencies(checkout, checkouts, vars, writable)
	return vars, cmp.Or(err, unresolved.Refuse())
}

// BuildIsolationVariables returns the ports, database name and directories that belong only to change.
func (r *Repo) BuildIsolationVariables(change string) ([]string, error) {
	port, err := r.allocatePorts(change)
	if err != nil {
		return nil, err
	}
	return buildIsolationVariables(change, port, r.TemporaryDir(change), "")
}

// buildIsolationVariables also creates the build and temporary directories below temporaryDir.
func buildIsolationVariables(change string, port int, temporaryDir, databaseSuffix string) ([]string, error) {
	const maxDatabaseStem = 40
	stem := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(change))
	vars := []string{
		"CLP_CHANGE=" + change, "PORT=" + strconv.Itoa(port), "CLP_PORT=" + strconv.Itoa(port),
		fmt.Sprintf("CLP_DB_NAME=clp_%s_%d%s", stem[:min(len(stem), maxDatabaseStem)], port, databaseSuffix),
	}
	for i := 1; i < portsPerChange; i++ {
		vars = append(vars, fmt.Sprintf("CLP_PORT_%d=%d", i, port+i))
	}
	for _, name := range []string{"BUILD", "TMP"} {
		dir := filepath.Join(temporaryDir, strings.ToLower(name))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		vars = append(vars, "CLP_"+name+"_DIR="+dir)
	}
	return vars, nil
}
