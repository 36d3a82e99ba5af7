package steps

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/lifecycle"
	"clp/spec/stepblock"
)

func mustParse(t *testing.T, source string) []stepblock.Step {
	t.Helper()
	steps, findings := stepblock.Parse(source, "spec.md", 1)
	if len(findings) > 0 {
		t.Fatalf("%s: %v", source, findings)
	}
	return steps
}

func startServer(t *testing.T, handler http.HandlerFunc) Env {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Env{Dir: t.TempDir(), Vars: []string{"PORT=" + strings.TrimPrefix(server.URL, "http://127.0.0.1:")}}
}

// assertLastStep runs source, and requires mismatch in its last step. If mismatch is empty, all steps must pass.
func assertLastStep(t *testing.T, env Env, source, mismatch string) lifecycle.StepResult {
	t.Helper()
	result := Run(t.Context(), mustParse(t, source), env)
	last := result.Steps[len(result.Steps)-1]
	if result.Passed != (mismatch == "") || !strings.Contains(last.Mismatch, mismatch) {
		t.Errorf("%s\ngot %.600v\nexpected %q", source, result.Steps, mismatch)
	}
	return last
}

func TestCommands(t *testing.T) {
	for source, mismatch := range map[string]string{
		"run: true":                                                   "",
		"run: exit 3":                                                 "expected exit code 0, but the command exited with 3",
		"run: exit 3\n  expect: {exit: 3}":                            "",
		"run: true\n  expect: {exit: 3}":                              "expected exit code 3",
		"run: false; test $? = 1":                                     "",
		"run: |\n    false\n    true":                                 "exited with 1",
		"run: echo 1\n  expect: {output: 1}":                          "",
		"run: echo 12\n  expect: {output: 1}":                         `output: expected "1", got "12"`,
		"run: echo 1\n  expect: {output: ''}":                         `expected "", got "1"`,
		"run: printf 'a\\r\\nb\\r\\n'\n  expect: {output: \"a\\nb\"}": "",
		"run: printf 'a\\nc\\n'\n  expect: {output: \"a\\nb\"}":       `line 2: expected "b", got "c"`,
		"run: echo 취소됨 >&2\n  expect: {contains: 취소}":                 "",
		"run: echo open\n  expect: {contains: 취소}":                    "to contain \"취소\"\noutput:\n  open",
		"run: echo id=7\n  expect: {matches: '^id=\\d$'}":             "",
		"run: echo id=x\n  expect: {matches: '^id=\\d$'}":             "to match",
		"run: echo 1 2\n  expect: {json: 1}":                          "not JSON",
		"run: true\n  capture: {a: output}":                           "cannot capture a: the value is empty",
		"run: echo {}\n  capture: {a: $.b}":                           "no value at $.b",
		"run: echo x\n  capture: {a: {matches: y}}":                   "nothing matches",
		"run: printf 'a\\0b'\n  capture: {a: output}":                 "binary",
		"run: printf '\\033[2J'; false":                               "<U+001B>",
		"run: sleep 60\n  timeout: 50ms":                              "timed out",
		"run: sleep 60\n  poll: 50ms":                                 "timed out",
		"run: echo >> n; test $(wc -l < n) -eq 3\n  poll: 1m":         "",
		"run: head -c 9000000 /dev/zero":                              "",
		"run: head -c 9000000 /dev/zero\n  expect: {contains: a}":     "larger than 8 MiB",
	} {
		if actual := assertLastStep(t, Env{Dir: t.TempDir()}, "- "+source, mismatch); actual.CouldNotRun {
			t.Errorf("%s: %s", source, actual.Mismatch)
		}
	}
}

func TestJSONSubset(t *testing.T) {
	for _, c := range [][3]string{
		{`{a: 1, d: 2027-01-02}`, `{"a":1.0,"b":2,"d":"2027-01-02"}`, ""},
		{`{a: [{b: true}, {b: null}]}`, `{"a":[{"b":true,"c":1},{"b":null}]}`, ""},
		{`{a: 한}`, `{"a":"\u1112\u1161\u11ab"}`, ""},
		{`{a: 1}`, `{"a":"1"}`, `$.a: expected 1, got "1"`},
		{`{a: null}`, `{}`, `$.a: expected null, got nothing`},
		{`{a: {}}`, `{"a":null}`, `$.a: expected {}, got null`},
		{`{a: []}`, `{"a":[1]}`, `$.a[0]: expected nothing, got 1`},
		{`[1, 2]`, `[2,1]`, `expected`},
		{`[{a: x}]`, `[{"a":"y"}]`, `$[0].a: expected "x", got "y"`},
		{`9007199254740993`, `9007199254740992`, `$: expected 9007199254740993`},
		{`null`, `1`, `$: expected null, got 1`},
	} {
		assertLastStep(t, Env{Vars: []string{"CLP_JSON=" + c[1]}}, "- run: printf %s \"$CLP_JSON\"\n  expect:\n    json: "+c[0], c[2])
	}
}

func TestRequests(t *testing.T) {
	var calls atomic.Int32
	env := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/third":
			_, _ = io.WriteString(w, encodeJSON(calls.Add(1)))
		case "/hang":
			<-r.Context().Done()
		case "/cut":
			w.Header().Set("Content-Length", "9")
		case "/endless":
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 1<<16))
			}
		default:
			_, _ = io.WriteString(w, r.Host+" "+r.URL.RawQuery)
		}
	})
	for source, mismatch := range map[string]string{
		"/moved'}":                                  "expected 2xx, got 302",
		"/moved'}\n  expect: {status: 302}":         "",
		"/'}\n  expect: {status: 201}":              "expected 201, got 200",
		"/'}\n  expect: {status: 201}\n  poll: 1s":  "attempts)\nstatus: expected 201, got 200",
		"/third'}\n  expect: {json: 3}\n  poll: 1m": "",
		"/hang'}\n  timeout: 50ms":                  "timed out",
		"/cut'}":                                    "cannot read the response body",
		"/endless'}\n  expect: {json: {}}":          "larger than 8 MiB",
		"/?q=가 b', headers: {host: shop.test}}\n  expect: {output: shop.test q=%EA%B0%80%20b}": "",
	} {
		assertLastStep(t, env, "- http: {url: 'http://127.0.0.1:${PORT}"+source, mismatch)
	}
}

func TestCapturedValuesAreEscaped(t *testing.T) {
	const value = `a/b?c=d&e #"'; touch made; $(touch made) ${id} 주문`
	received := make(chan []string, 2)
	env := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodGet:
			_, _ = io.WriteString(w, encodeJSON(map[string]any{"items": []any{map[string]any{"id": 9007199254740993, "note": value}}}))
		case http.MethodPut:
			received <- []string{r.FormValue("note")}
		default:
			body, _ := io.ReadAll(r.Body)
			received <- []string{r.URL.Path, r.URL.Query().Get("q"), r.Header.Get("X-Note"), r.Header.Get("Content-Type"), string(body)}
		}
	})
	assertLastStep(t, env, `
- http: {url: "http://127.0.0.1:${PORT}/"}
  capture: {id: "$.items[0].id", note: "$.items[0].note"}
- http:
    method: post
    url: http://127.0.0.1:${PORT}/${note}?q=${note}
    headers: {x-note: "${note}"}
    json: {id: "${id}", label: "#${id} $${id}", note: "${note}"}
- http:
    method: PUT
    url: http://127.0.0.1:${PORT}/
    headers: {content-type: application/x-www-form-urlencoded}
    body: note=${note}
- run: echo ${note} > /dev/null; echo "n=$id"
  capture: {again: {matches: 'n=(\d+)'}}
- run: printf %s "$again $note"
  expect: {output: "9007199254740993 ${note}", matches: " ${note}$"}
`, "")
	if t.Failed() {
		return
	}
	body := `{"id":9007199254740993,"label":"#9007199254740993 ${id}","note":` + encodeJSON(value) + `}`
	if diff := cmp.Diff([]string{"/" + value, value, value, "application/json", body, value}, append(<-received, <-received...)); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(filepath.Join(env.Dir, "made")); err == nil {
		t.Error("the value ran as a command")
	}
}

func TestCouldNotRun(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for source, mismatch := range map[string]string{
		"- run: no-such-program":                            "no-such-program is missing",
		"- http: {url: '" + closed.URL + "'}":               "cannot connect",
		"- http: {url: 'http://127.0.0.1:${CLP_UNKNOWN}'}":  "${CLP_UNKNOWN} is not set",
		"- run: true\n  expect: {output: '${CLP_UNKNOWN}'}": "${CLP_UNKNOWN} is not set",
	} {
		if actual := assertLastStep(t, Env{}, source, mismatch); !actual.CouldNotRun {
			t.Errorf("%s counts as a red test", source)
		}
	}
	if assertLastStep(t, Env{Files: []string{"bin/new"}}, "- run: ./bin/new", "127").CouldNotRun {
		t.Error("the project's own new program counts as a missing tool")
	}
}

func TestRunStopsAtFirstFailure(t *testing.T) {
	steps := mustParse(t, "- run: true\n- {name: second, run: 'false'}\n- run: true")
	var actual []string
	for _, step := range Run(t.Context(), steps, Env{}).Steps {
		actual = append(actual, step.Name+" "+string(step.Status))
	}
	if diff := cmp.Diff([]string{"true passed", "second failed", "true not_run"}, actual); diff != "" {
		t.Error(diff)
	}
	if Run(t.Context(), nil, Env{}).Passed {
		t.Error("an empty list of steps passed")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := Run(ctx, steps[:1], Env{}); result.Passed || !result.Steps[0].CouldNotRun {
		t.Errorf("an interrupted run: %+v", result)
	}
}
