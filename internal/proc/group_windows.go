package proc

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// A group is a started program and its descendants.
type group struct {
	cmd *exec.Cmd
	job windows.Handle
}

func startGroup(cmd *exec.Cmd, c Command) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	g, err := &group{cmd: cmd}, cmd.Start()
	if err == nil && !c.SurvivesKill {
		g.assignJob()
	}
	return g, err
}

// assignJob puts the process in a job object, whose processes Windows kills when clp closes the handle or ends.
// If that fails, the program still runs, and a timeout still kills it.
func (g *group) assignJob() {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	g.job, _ = windows.CreateJobObject(nil, nil)
	_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = g.cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(g.job, windows.Handle(process)) })
}

// wait returns when the program has exited, and kills the rest of its job.
func (g *group) wait() (exitCode int, interrupted bool) {
	_ = g.cmd.Wait() // ProcessState has the exit status
	if g.job != 0 {
		_ = windows.CloseHandle(g.job)
	}
	return g.cmd.ProcessState.ExitCode(), false
}

// HasTerminal reports whether a program that clp starts can prompt the user. All share clp's console.
func HasTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
}

// GetTerminalPath returns "", since a console has no device path.
func GetTerminalPath(context.Context) string { return "" }

// IsAlive reports whether the process pid exists.
func IsAlive(pid int) bool {
	p, err := os.FindProcess(pid)
	if err == nil {
		_ = p.Release()
	}
	return err == nil
}
