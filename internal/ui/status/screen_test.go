package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func renderOverview(open, columns, lines int) []string {
	o := &Overview{Autonomy: "A1"}
	for i := range open {
		c := &Change{Name: fmt.Sprint([]string{"주문-취소-", "cancel-"}[i%2], i), Stage: lifecycle.StageBuilding, Tasks: 3, Loop: lifecycle.LoopDead,
			Verify: &lifecycle.VerifyStatus{Stale: true}, Level: risk.Medium}
		o.Waiting = append(o.Waiting, lifecycle.Wait{Kind: lifecycle.WaitContract, Since: time.Now(), Command: "clp approve " + c.Name,
			Summary: strings.Repeat("판매자가 \x1b[31m취소한다 ", 20)})
		o.Changes = append(o.Changes, c)
	}
	var printed strings.Builder
	out := terminal.NewPrinter(&printed)
	out.Columns = columns
	o.Print(out, lines)
	return strings.Split(strings.TrimSuffix(printed.String(), "\n"), "\n")
}

func TestOverviewFitsTerminal(t *testing.T) {
	for _, open := range []int{0, 1, 7, 8, 9, 99} {
		for _, columns := range []int{32, 50, 80, 200} {
			lines := renderOverview(open, columns, 24)
			if len(lines) >= 24 {
				t.Errorf("%d changes take %d lines", open, len(lines))
			}
			for _, line := range lines {
				if text.Width(line) > columns || strings.Contains(line, "\x1b") {
					t.Errorf("in %d columns: %q", columns, line)
				}
			}
			if open > 0 && !strings.Contains(lines[1], "clp approve 주문-취소-0") {
				t.Errorf("in %d columns the command is cut: %q", columns, lines[1])
			}
		}
	}
}

func TestWrappedCommandsCountAsLines(t *testing.T) {
	const columns = 22
	used := 0
	for _, line := range renderOverview(99, columns, 24) {
		used += max(1, (text.Width(line)+columns-1)/columns)
	}
	if used >= 24 {
		t.Errorf("it takes %d lines", used)
	}
}

func TestColumnsAreAligned(t *testing.T) {
	starts := map[int]int{}
	for _, line := range renderOverview(99, 80, 0) {
		if before, _, found := strings.Cut(line, "building"); found {
			starts[text.Width(before)]++
		}
	}
	if len(starts) != 1 || starts[len("  ")+text.Width("주문-취소-98  ")] != 99 {
		t.Errorf("the stages start in these columns: %v", starts)
	}
}
