package agent

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/proc"
)

func TestCapturedResults(t *testing.T) {
	const verdict = `{"verdict":"pass","findings":[]}`
	for _, c := range []struct {
		file              string
		exit, tokens      int
		failure, response string
	}{
		{"claude-result-review-ok.json", 0, 15, "", verdict},
		{"claude-result-review-no-structured-output.json", 0, 30, "", ""},
		{"claude-result-review-invalid.json", 1, 60, "after 5 attempts", ""},
		{"claude-result-api-error.json", 1, 0, "400 scripted failure", ""},
		{"claude-result-max-turns.json", 1, 45, "maximum number of turns", ""},
		{"claude-result-block-cap.json", 0, 135, "", ""},
		{"codex-result-review-ok.jsonl", 0, 15, "", verdict},
		{"codex-result-review-ok.jsonl", 9, 15, "exited with 9", ""},
		{"gemini-result-review-ok.json", 0, 15, "", verdict},
	} {
		name, _, _ := strings.Cut(c.file, "-")
		client, _ := LookupClient(name)
		result := client.parseResult(proc.Result{ExitCode: c.exit, Stdout: readFixture(t, c.file)})
		response, err := client.extractResponse(result)
		if (result.Failure == "") != (c.failure == "") || !strings.Contains(result.Failure, c.failure) || result.IsTransient || result.Tokens != c.tokens {
			t.Errorf("%s: failure %q, transient %v, tokens %d", c.file, result.Failure, result.IsTransient, result.Tokens)
		}
		if actual := strings.Join(strings.Fields(string(response)), ""); actual != c.response || (err == nil) != (c.response != "") {
			t.Errorf("%s: response %s, error %v", c.file, actual, err)
		}
	}
}

func TestMissingResultRecordFails(t *testing.T) {
	for _, client := range Clients() {
		for _, stdout := range []string{"", "{}", "Please sign in"} {
			if result := client.parseResult(proc.Result{Stdout: []byte(stdout)}); !strings.Contains(result.Failure, "gave no result") {
				t.Errorf("%s printing %q: %+v", client.Name, stdout, result)
			}
		}
	}
}

func TestGeminiResponseInCodeFence(t *testing.T) {
	for response, isValid := range map[string]bool{"```json\n{}\n```\n": true, "Here:\n```json\n{}\n```": false} {
		_, err := Gemini().extractResponse(Gemini().parseResult(proc.Result{Stdout: []byte(encodeJSON(settingsMap{"response": response}))}))
		if (err == nil) != isValid {
			t.Errorf("%q: %v", response, err)
		}
	}
}

func TestRunCommand(t *testing.T) {
	t.Setenv(roleVariable, Orchestrator)
	for command, expected := range map[string]Result{
		`echo "$(cat) $CLP_AGENT $PORT$CLP_ROLE"`: {Text: "취소 command 4100"},
		"echo added a rate limit":                 {Text: "added a rate limit"},
		"echo 'HTTP 429' >&2; exit 1":             {Failure: "exited with 1: HTTP 429", IsTransient: true},
		"echo 'bad key at line 503' >&2; exit 1":  {Failure: "exited with 1: bad key at line 503"},
	} {
		actual, err := Run(t.Context(), config.AgentProgram{Command: command}, Job{Prompt: "취소", Dir: t.TempDir(), Env: []string{"PORT=4100"}})
		if err != nil || actual.Text != expected.Text || actual.Failure != expected.Failure || actual.IsTransient != expected.IsTransient {
			t.Errorf("%s: %+v, error %v", command, actual, err)
		}
	}
	actual, err := Run(t.Context(), config.AgentProgram{Command: "sleep 600"}, Job{Dir: t.TempDir(), Timeout: 50 * time.Millisecond})
	if err != nil || !actual.TimedOut || actual.IsTransient || actual.Failure == "" {
		t.Errorf("after the timeout: %+v, error %v", actual, err)
	}
}

func TestQueryCommand(t *testing.T) {
	t.Setenv("ANSWER", `{"a":1}`)
	for command, expected := range map[string]string{
		`test -z "$(ls -A)" && test "$(cat | xargs)" = "judge this" && echo "$ANSWER"`: `{"a":1}`,
		`echo "$ANSWER"; exit 1`:  "agent-failed",
		`echo "sure: $ANSWER"`:    "agent-answer",
		`echo "$ANSWER $ANSWER"`:  "agent-answer",
		`echo '"pass"'`:           "agent-answer",
		"true":                    "agent-answer",
		"echo overloaded; exit 1": "agent-failed, transient",
	} {
		response, err := Query(t.Context(), config.AgentProgram{Command: command}, Request{System: "judge", Prompt: "this"})
		actual := string(response)
		for _, f := range finding.Of(err) {
			actual += f.Code
		}
		if errors.Is(err, ErrTransient) {
			actual += ", transient"
		}
		if actual != expected {
			t.Errorf("%s: %s, expected %s", command, actual, expected)
		}
	}
}

func TestRunRejectsUnavailableClient(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for client, expected := range map[string]string{"": "no-agent", "claud": "unknown-client", "codex": "client-missing"} {
		if _, err := Run(t.Context(), config.AgentProgram{Client: client}, Job{}); err == nil || finding.Of(err)[0].Code != expected {
			t.Errorf("%q: %v, expected %s", client, err, expected)
		}
	}
}

func TestArgsReplaceDefaults(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	cmd, err := claudeDriver{}.buildRunCommand(t.Context(), config.AgentProgram{Model: "m", Args: []string{"--permission-mode=plan"}}, Job{}, "")
	if err != nil || slices.Contains(cmd.Args, "acceptEdits") || !strings.HasSuffix(strings.Join(cmd.Args, " "), "Bash --model m --permission-mode=plan") {
		t.Errorf("arguments %q, error %v", cmd.Args, err)
	}
	if _, err := (claudeDriver{}).buildRunCommand(t.Context(), config.AgentProgram{Args: []string{"--bare"}}, Job{}, ""); err == nil {
		t.Error("a flag that disables hooks is accepted")
	}
}
