package steps

import (
	"testing"

	"clp/internal/lifecycle"
	"clp/spec/stepblock"
)

func TestEachFailedStatementFailsTheStep(t *testing.T) {
	for script, expectedExitCode := range map[string]int{
		"! true\ntrue":                                           1,
		"(exit 3) && true # comment\ntrue":                       3,
		"false || ! true\ntrue":                                  1,
		"echo 취소\n! echo a | grep a; true":                       1,
		"! grep a <<END\na\nEND\ntrue":                           1,
		"if true; then\n! true\ntrue\nfi":                        1,
		"case a in a) false && true;; esac\ntrue":                1,
		"for n in 1 2; do\n! test $n = 1\ndone":                  1,
		"for n in 1 2; do { ! test $n = 1; } done\ntrue":         1,
		"check() { ! true; true; }\ncheck":                       1,
		"true && { echo found; exit 4; }\ntrue":                  4,
		"! false\ntrue && true\ntrue":                            0,
		"false || true\nif false && true; then false; fi\ntrue":  0,
		"grep b <<END && true; true\n! a\nb\nEND\ntrue":          0,
		"for n in 1 2; do\ntest $n = 2 && break\ndone\ntrue":     0,
		"false && exit 1\ntrue":                                  0,
		"set +e\n(exit 3) && true\ntest $? = 3":                  0,
		"true && true &\nwait\ntrue &&\n  a=1\ntest \"$a\" = 1":  0,
		"for n in 1 2; do\ncat <<END | cat\n$n\nEND\ndone\ntrue": 0,
	} {
		step := stepblock.Step{Command: script, Expect: stepblock.Expectation{Code: &expectedExitCode}}
		if result := Run(t.Context(), []stepblock.Step{step}, Env{Dir: t.TempDir()}); result.Steps[0].Status != lifecycle.StepPassed {
			t.Errorf("%q: %s", script, result.Steps[0].Mismatch)
		}
	}
	if result := Run(t.Context(), []stepblock.Step{{Command: "exit 0\nif true"}}, Env{}); result.Passed || !result.Steps[0].CouldNotRun {
		t.Errorf("a script with a syntax error: %+v", result)
	}
}
