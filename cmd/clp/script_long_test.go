//go:build e2e

package main

import "testing"

// TestLongScripts runs the scripts in testdata/long, which take too much CPU time for the default test run.
func TestLongScripts(t *testing.T) { runScripts(t, "long") }
