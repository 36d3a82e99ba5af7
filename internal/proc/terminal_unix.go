//go:build unix

package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// getTerminal returns the standard stream that is the terminal of which clp is the foreground job, or nil.
var getTerminal = sync.OnceValue(func() *os.File {
	for _, stream := range []*os.File{os.Stdin, os.Stderr} {
		if foreground, err := unix.IoctlGetInt(int(stream.Fd()), unix.TIOCGPGRP); err == nil && foreground == syscall.Getpgrp() {
			return stream
		}
	}
	return nil
})

// HasTerminal reports whether a program that clp starts can prompt the user.
func HasTerminal() bool { return getTerminal() != nil }

// GetTerminalPath returns the device of clp's terminal, such as /dev/pts/3, or "".
func GetTerminalPath(ctx context.Context) string {
	if !HasTerminal() {
		return ""
	}
	result, _ := Run(ctx, Command{Args: []string{"tty"}, Stdin: getTerminal(), SurvivesKill: true})
	return strings.TrimSpace(string(result.Stdout))
}

// foregroundLock is held while a child's process group is the terminal's foreground group.
var foregroundLock sync.Mutex

// A foregroundLease makes one process group the foreground group, from its first use of the terminal until end.
type foregroundLease struct {
	mutex                    sync.Mutex
	requested, active, ended bool
	savedState               *term.State
}

// handleStop continues a group that stopped for the terminal, once no other group has it.
func (l *foregroundLease) handleStop(groupID int, signal syscall.Signal, program string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch {
	case !HasTerminal() || signal == syscall.SIGSTOP:
	case l.active: // Ctrl-Z at a prompt is ignored, since the user's shell does not know this group
		_ = syscall.Kill(-groupID, syscall.SIGCONT)
	case !l.requested && signal != syscall.SIGTSTP:
		l.requested = true
		go l.begin(groupID, program) // the group may time out while another has the terminal
	}
}

func (l *foregroundLease) begin(groupID int, program string) {
	foregroundLock.Lock()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ended {
		foregroundLock.Unlock()
		return
	}
	descriptor := int(getTerminal().Fd())
	l.active = true
	l.savedState, _ = term.GetState(descriptor)
	// The program's own prompt may be in its captured output.
	fmt.Fprintf(os.Stderr, "\nclp: %s (process %d) is waiting for input from this terminal; Ctrl-C cancels\n", program, groupID)
	signal := syscall.SIGCONT
	if err := unix.IoctlSetPointerInt(descriptor, unix.TIOCSPGRP, groupID); err != nil {
		signal = syscall.SIGKILL // the terminal is gone, so no input can come
	}
	_ = syscall.Kill(-groupID, signal)
}

// end makes clp the foreground job again, with the terminal's earlier modes. It reports whether the group had the terminal.
func (l *foregroundLease) end() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ended = true
	if !l.active {
		return false
	}
	defer foregroundLock.Unlock()
	// From the background, TIOCSPGRP needs SIGTTOU blocked, which Go offers only between fork and exec.
	descriptor, helper := int(getTerminal().Fd()), exec.CommandContext(context.Background(), "/bin/sh", "-c", ":")
	helper.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Pgid: syscall.Getpgrp(), Ctty: descriptor}
	if helper.Run() == nil && l.savedState != nil {
		_ = term.Restore(descriptor, l.savedState)
	}
	return true
}
