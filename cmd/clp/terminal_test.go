//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminalSession is a process in a pseudo-terminal.
type terminalSession struct {
	t        *testing.T
	command  *exec.Cmd
	terminal *os.File
	output   chan string
	unread   string
}

const keyDown, keyCtrlC = "\x1b[B", "\x03"

func (c checkout) startInTerminal(args ...string) *terminalSession {
	c.t.Helper()
	s := &terminalSession{t: c.t, command: c.newCommand(args...), output: make(chan string, 1024)}
	var err error
	s.terminal, err = pty.StartWithSize(s.command, &pty.Winsize{Rows: 40, Cols: 100})
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = s.terminal.Close() })
	go func() {
		defer close(s.output)
		for buffer := make([]byte, 4096); ; {
			n, err := s.terminal.Read(buffer)
			s.output <- string(buffer[:n])
			if err != nil {
				return
			}
		}
	}()
	return s
}

func (s *terminalSession) sendKeys(keys string) { _, _ = s.terminal.WriteString(keys) }

// expectOutput waits for text, and returns the unread output that precedes it.
func (s *terminalSession) expectOutput(text string) (before string) {
	s.t.Helper()
	for !strings.Contains(s.unread, text) {
		select {
		case chunk, open := <-s.output:
			s.unread += chunk
			if !open {
				s.t.Fatalf("the process exited without printing %q:\n%s", text, s.unread)
			}
		case <-time.After(30 * time.Second):
			s.t.Fatalf("timed out waiting for %q in:\n%s", text, s.unread)
		}
	}
	before, s.unread, _ = strings.Cut(s.unread, text)
	return before
}

// answerPrompt waits for a question and its prompt, and types a line.
func (s *terminalSession) answerPrompt(question, line string) {
	s.t.Helper()
	s.expectOutput(question)
	s.expectOutput("> ")
	s.sendKeys(line + "\r")
}

// selectItem waits for the menu of question, and selects item.
func (s *terminalSession) selectItem(question, item string) {
	s.t.Helper()
	s.expectOutput(question)
	s.expectOutput("▸ ")
	itemIndex := strings.Count(s.expectOutput(item), "\n")
	s.sendKeys(strings.Repeat(keyDown, itemIndex) + "\r")
	s.expectOutput("> " + item)
}

func (s *terminalSession) expectExitCode(code int) {
	s.t.Helper()
	for chunk := range s.output {
		s.unread += chunk
	}
	_ = s.command.Wait()
	if s.command.ProcessState.ExitCode() != code {
		s.t.Fatalf("exit code %d, expected %d:\n%s", s.command.ProcessState.ExitCode(), code, s.unread)
	}
}
