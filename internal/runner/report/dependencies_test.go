package report

import (
	"strings"
	"testing"
)

func TestMissingDependencyDetection(t *testing.T) {
	files := []string{"src/shop/__init__.py", "src/shop/cancel.py", "src/shop/redis.py", "src/lib/orders.ts", "pkg/errors/e.go", "bin/cancel"}
	for _, c := range []struct {
		output   string
		exitCode int
		missing  string
	}{
		{"sh: 1: vitest: not found", 127, "vitest"},
		{"bash: line 1: pytest: command not found\nmake: *** Error 127", 2, "pytest"},
		{"", 127, "127"},
		{"sh: 1: ./x: Permission denied", 126, "126"},
		{"sh: 1: ./bin/cancel: not found", 127, ""},
		{"sh: 1: vitest: not found", 0, ""},
		{"npm error could not determine executable to run", 1, "executable"},
		{"Error: Cannot find module 'express'", 1, "express"},
		{"Cannot find package &apos;@scope/x&apos; imported from a.js", 1, "@scope/x"},
		{"Cannot find module '/p/node_modules/jest/bin/jest.js'", 1, "jest"},
		{"Cannot find module './cancel'\nCannot find module 'zod'", 1, "zod"},
		{"Cannot find module '/p/src/cancel.js' imported from", 1, ""},
		{`Failed to resolve import \"@/orders\" from`, 1, ""},
		{"Cannot find module '@lib/orders'", 1, ""},
		{"/usr/bin/python3: No module named pytest", 1, "pytest"},
		{"ModuleNotFoundError: No module named 'redis'", 2, "redis"},
		{"ModuleNotFoundError: No module named 'shop.cancel'", 2, ""},
		{"ImportError: cannot import name 'cancel' from 'shop'", 2, ""},
		{"no required module provides package github.com/pkg/errors; to add it\nFAIL\tgithub.com/a/shop [setup failed]", 1, "github.com/pkg/errors"},
		{`no required module provides package github.com/a/shop/pkg/errors; to\nFAIL\tgithub.com/a/shop [setup failed]`, 1, ""},
		{"error: no matching package named `serde` found", 101, "serde"},
		{"error: failed to download `serde v1.0.0`", 101, "serde"},
		{"error: linker `cc` not found", 101, "cc"},
		{"a.go:3:8: example.com/x@v1.0.0: module lookup disabled by GOPROXY=off", 1, "example.com/x"},
		{`npm error npx canceled due to missing packages and no YES option: ["jest@30.0.0"]`, 1, "jest"},
		{"[ERROR] Could not resolve dependencies for project shop", 1, "dependencies"},
		{"browserType.launch: Executable doesn't exist at /x/chrome", 1, "chrome"},
		{readFixture(t, "go/broken.jsonl"), 1, ""},
		{readFixture(t, "cargo/broken.txt"), 101, ""},
		{"order 7: not found", 1, ""},
	} {
		reason, ok := FindMissingDependency(c.output, c.exitCode, files...)
		if ok != (c.missing != "") || !strings.Contains(reason, c.missing) {
			t.Errorf("%q: got %q, %v; expected %q", c.output, reason, ok, c.missing)
		}
	}
}
