//go:build unix

package proc

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// watchdogScript reads the current list of process groups from each line. Its input
// ends when clp does, for whatever reason, and it then kills the groups of the last line.
const watchdogScript = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; kill -s CONT -- $groups; sleep 1; kill -s KILL -- $groups`

// watchdog is one process for all of clp's children, started with the first that needs it.
var watchdog struct {
	sync.Mutex
	input  io.Writer
	groups []string
}

// startWatched starts a process group's leader, and registers the group with the watchdog.
func startWatched(cmd *exec.Cmd) error {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.input == nil {
		shell := exec.CommandContext(context.Background(), "/bin/sh", "-c", watchdogScript)
		shell.Dir, shell.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true} // a signal to clp's group must miss it
		input, err := shell.StdinPipe()
		if err == nil {
			err = shell.Start()
		}
		if err != nil {
			return fmt.Errorf("cannot start the watchdog process: %w", err)
		}
		watchdog.input = input
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	setWatchedGroups(append(watchdog.groups, strconv.Itoa(-cmd.Process.Pid)))
	return nil
}

func unwatchGroup(groupID int) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if index := slices.Index(watchdog.groups, strconv.Itoa(-groupID)); index >= 0 {
		setWatchedGroups(slices.Delete(watchdog.groups, index, index+1))
	}
}

func setWatchedGroups(groups []string) {
	watchdog.groups = groups
	if _, err := fmt.Fprintln(watchdog.input, strings.Join(groups, " ")); err != nil {
		watchdog.input = io.Discard // the watchdog was killed; clp still stops its children itself
	}
}
