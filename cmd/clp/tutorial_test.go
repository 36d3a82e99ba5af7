package main

import (
	"os"
	"strings"
	"testing"

	"clp/internal/markdown"
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	raw, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	page, err := markdown.Parse("tutorial.md", raw)
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, fence := range page.Verbatims {
		if fence.Info == "sh" {
			script.WriteString(fence.Content)
		}
	}
	c := newCheckout(t)
	if output := c.run("sh", "-ec", script.String()); !strings.Contains(output, "it fails") || !strings.Contains(output, "canon  clp/specs/orders/spec.md") {
		t.Error(output)
	}
	c.assertFileContains("shop/clp/backlog.md", "| Cancel an order | orders | done |")
	c.assertFileContains("shop.worktrees/document-order/cancel.go", "func (o *Order) Cancel")
}
