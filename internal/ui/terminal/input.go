package terminal

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/chzyer/readline"

	"clp/internal/text"
)

// Input uses readline for editing, but renders the line itself: readline and promptui miscount wide characters in a wrapped line,
// and erase the lines above it.
func (c *terminalPrompter) Input(question, hint, initial string) (string, error) {
	separator := " "
	if text.Width("? "+question+" "+hint) > getTerminalWidth() {
		separator = "\n  "
	}
	c.out.Line("%s %s%s", Cyan.Of("?"), Bold.Of(question), Dim.Of(strings.TrimRight(separator+hint, " \n")))
	initial = text.Printable(text.OneLine(initial))
	view := &lineView{prompt: c.out.Render(Cyan.Of("> "))}
	return runPrompt(c, func(keys io.ReadCloser) (string, error) {
		editor, err := readline.NewEx(&readline.Config{
			Stdin: keys, Stdout: io.Discard, Stderr: io.Discard, HistoryLimit: -1,
			FuncIsTerminal: func() bool { return true }, FuncGetWidth: func() int { return math.MaxInt32 },
			Listener: readline.FuncListener(func(line []rune, cursor int, key rune) ([]rune, int, bool) {
				if key == 0 { // the editor has started
					line = []rune(initial)
					cursor = len(line)
				}
				if !endsPrompt(key) {
					view.render(line, cursor)
				}
				return nil, 0, false
			}),
		})
		if err != nil {
			return "", err
		}
		defer editor.Close()
		defer keys.Close()
		line, err := editor.ReadlineWithDefault(initial)
		view.render([]rune(line), len([]rune(line)))
		c.out.Line("\r")
		return text.Normalize(strings.TrimSpace(line)), err
	})
}

func endsPrompt(key rune) bool { return key == '\r' || key == '\n' || key == readline.CharInterrupt }

func getTerminalWidth() int { return cmp.Or(NewPrinter(os.Stderr).Columns, 80) }

// A lineView renders the line that is being edited. It wraps the line itself, so that it can compute the cursor position.
type lineView struct {
	prompt string
	// cursorRow is the cursor's offset in rows from the prompt.
	cursorRow int
}

func (v *lineView) render(line []rune, cursor int) {
	const indent = 2
	var screen strings.Builder
	screen.WriteString(strings.Repeat("\x1b[A", v.cursorRow) + "\r\x1b[J" + v.prompt)
	row, column, cursorColumn, width := 0, indent, 0, getTerminalWidth()
	for i := 0; i <= len(line); i++ {
		glyph := ""
		if i < len(line) {
			glyph = strings.ReplaceAll(text.Printable(string(line[i])), "\t", " ")
		}
		if column+text.Width(glyph) >= width {
			screen.WriteString("\r\n" + strings.Repeat(" ", indent))
			row, column = row+1, indent
		}
		if i == cursor {
			v.cursorRow, cursorColumn = row, column
		}
		screen.WriteString(glyph)
		column += text.Width(glyph)
	}
	fmt.Fprintf(os.Stderr, "%s%s\x1b[%dG", screen.String(), strings.Repeat("\x1b[A", row-v.cursorRow), cursorColumn+1)
}
