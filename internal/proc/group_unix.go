//go:build unix

package proc

import (
	"errors"
	"os/exec"
	"syscall"
)

// A group is a started program and its descendants.
type group struct{ cmd *exec.Cmd }

// startGroup starts cmd as the leader of a process group. Without access to clp's terminal it also
// leads a session, in which opening /dev/tty fails instead of stopping the program.
func startGroup(cmd *exec.Cmd, c Command) (*group, error) {
	sharesTerminal := !c.NoTerminal && HasTerminal()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: sharesTerminal, Setsid: !sharesTerminal}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGCONT) // a stopped process handles SIGTERM only once it continues
		return err
	}
	start := startWatched
	if c.SurvivesKill {
		start = (*exec.Cmd).Start
	}
	return &group{cmd}, start(cmd)
}

// wait returns when the leader has exited, and kills the rest of the group.
// interrupted is set if Ctrl-C ended the leader while the group had the terminal.
func (g *group) wait() (exitCode int, interrupted bool) {
	pid, lease := g.cmd.Process.Pid, foregroundLease{}
	var status syscall.WaitStatus
	for {
		// exec.Cmd.Wait does not report a stop, which is how the kernel signals a background group's use of the terminal.
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		exitCode = status.ExitStatus()
		if err != nil {
			exitCode = -1
		}
		if err != nil || !status.Stopped() {
			break
		}
		lease.handleStop(pid, status.StopSignal(), g.cmd.Args[0])
	}
	interrupted = lease.end() && (status.Signal() == syscall.SIGINT || exitCode == 128+int(syscall.SIGINT))
	if interrupted {
		_ = syscall.Kill(0, syscall.SIGINT) // clp's own group would have received it
	}
	_ = g.cmd.Wait() // the leader is reaped, so this only drains its output
	_ = g.cmd.Process.Release()
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	unwatchGroup(pid)
	return exitCode, interrupted
}

// IsAlive reports whether the process pid exists.
func IsAlive(pid int) bool {
	err := syscall.Kill(pid, 0)
	return pid > 0 && (err == nil || errors.Is(err, syscall.EPERM))
}
