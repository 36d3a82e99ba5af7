package terminal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/chzyer/readline"
	"github.com/manifoldco/promptui"
	"golang.org/x/term"

	"clp/internal/proc"
	"clp/internal/text"
)

// A Prompter reads interactive input, one prompt at a time.
type Prompter interface {
	// Input reads a line, which may be empty. initial is its editable default.
	Input(question, hint, initial string) (string, error)
	// Select returns the index of the chosen item.
	Select(question string, items ...string) (int, error)
	// Confirm returns true only if the user types yes.
	Confirm(question string) (bool, error)
	// Edit opens file in $VISUAL or $EDITOR.
	Edit(file string) error
}

// ErrInterrupted is returned for Ctrl-C, Ctrl-D or a signal during a prompt.
var ErrInterrupted = errors.New("interrupted")

// NewPrompter returns nil unless both stdin and stderr are terminals, so that piped input never answers a prompt.
func NewPrompter(ctx context.Context) Prompter {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return &terminalPrompter{ctx, NewPrinter(os.Stderr)}
}

type terminalPrompter struct {
	ctx context.Context
	out *Printer
}

// runPrompt runs prompt, and restores the terminal state if c.ctx is cancelled first.
func runPrompt[T any](c *terminalPrompter, prompt func(keys io.ReadCloser) (T, error)) (answer T, err error) {
	savedState, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return answer, err
	}
	keys := &keyReader{closed: make(chan struct{})}
	defer keys.Close()
	fmt.Fprint(os.Stderr, enableBracketedPaste)
	defer fmt.Fprint(os.Stderr, disableBracketedPaste)
	type promptResult struct {
		answer T
		err    error
	}
	done := make(chan promptResult, 1)
	go func() {
		answer, err := prompt(keys)
		done <- promptResult{answer, err}
	}()
	select {
	case result := <-done:
		if result.err == nil {
			return result.answer, nil
		}
	case <-c.ctx.Done():
		_ = term.Restore(int(os.Stdin.Fd()), savedState)
		c.out.Line("\x1b[?25h") // promptui hides the cursor
	}
	return answer, ErrInterrupted
}

// The escape sequences of bracketed paste mode.
const (
	enableBracketedPaste, disableBracketedPaste = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd                        = "\x1b[200~", "\x1b[201~"
)

// A keyReader reads stdin up to the key that ends one prompt; readline would otherwise consume type-ahead that is meant for the
// next prompt or the editor. It replaces line breaks in pasted text with spaces.
type keyReader struct {
	isFinished, isPasting bool
	recentBytes           string
	closeOnce             sync.Once
	closed                chan struct{}
}

func (k *keyReader) Read(buffer []byte) (int, error) {
	if k.isFinished {
		<-k.closed
		return 0, io.EOF
	}
	n, err := os.Stdin.Read(buffer[:1])
	k.recentBytes = k.recentBytes[max(0, len(k.recentBytes)-len(pasteStart)):] + string(buffer[:n])
	k.isPasting = (k.isPasting || strings.HasSuffix(k.recentBytes, pasteStart)) && !strings.HasSuffix(k.recentBytes, pasteEnd)
	if n == 1 && k.isPasting && buffer[0] < ' ' && buffer[0] != readline.CharEsc {
		buffer[0] = ' '
	}
	if n == 1 && buffer[0] == readline.CharDelete {
		buffer[0] = readline.CharInterrupt // Ctrl-D ends a prompt wherever the cursor is
	}
	k.isFinished = n == 1 && endsPrompt(rune(buffer[0]))
	return n, err
}

func (k *keyReader) Close() error {
	k.closeOnce.Do(func() { close(k.closed) })
	return nil
}

// A bellFilter writes to stderr without the BEL that promptui emits for each arrow key.
type bellFilter struct{}

func (bellFilter) Write(content []byte) (int, error) {
	_, err := os.Stderr.Write(bytes.ReplaceAll(content, []byte{readline.CharBell}, nil))
	return len(content), err
}

func (bellFilter) Close() error { return nil }

func (c *terminalPrompter) Select(question string, items ...string) (int, error) {
	c.out.Line("%s %s", Cyan.Of("?"), Bold.Of(question))
	const margin, pageSize = 6, 10
	labels := make([]string, len(items))
	for i, item := range items { // a label that wraps would leave a stale copy at each key
		labels[i] = text.Truncate(text.Printable(text.OneLine(item)), getTerminalWidth()-margin)
	}
	templates := &promptui.SelectTemplates{
		Label: c.out.Render(Dim.Of("  ↑ ↓ and Enter")), Active: c.out.Render(Cyan.Of("▸ {{.}}")), Inactive: "  {{.}}",
		Selected: c.out.Render(Cyan.Of(">")) + " {{.}}",
	}
	return runPrompt(c, func(keys io.ReadCloser) (int, error) {
		menu := promptui.Select{Items: labels, Size: pageSize, HideHelp: true, Templates: templates, Stdin: keys, Stdout: bellFilter{}}
		index, _, err := menu.Run()
		return index, err
	})
}

func (c *terminalPrompter) Confirm(question string) (bool, error) {
	for {
		answer, err := c.Input(question, "[y/N]", "")
		switch strings.ToLower(answer) {
		case "y", "yes", "예", "네", "ㅛ": // ㅛ is the y key in a Korean layout
			return true, err
		case "", "n", "no", "아니요", "아니오", "ㅜ":
			return false, err
		}
	}
}

func (c *terminalPrompter) Edit(file string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	// The editor owns the terminal and handles Ctrl-C itself.
	return proc.Attach(context.WithoutCancel(c.ctx), proc.Command{Args: append(proc.ShellArgs(editor+` "$1"`), "sh", file)})
}
