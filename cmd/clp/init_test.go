//go:build unix

package main

import "testing"

func TestInitOffersToRunTheChecks(t *testing.T) {
	t.Parallel()
	for answer, expected := range map[string]string{"y": "test: 1 test, 0 failed", "n": "clp align"} {
		c := newCheckout(t)
		c.writeFile("go.mod", "module shop\n")
		c.writeFile("shop_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {}\n")
		if answer == "n" {
			c.writeFile("broken.go", "syntax error") // init would exit with 1 if it ran the checks
		}
		s := c.startInTerminal("clp", "init")
		s.answerPrompt("Run the checks once now?", answer)
		s.expectOutput(expected)
		s.expectExitCode(0)
	}
}
