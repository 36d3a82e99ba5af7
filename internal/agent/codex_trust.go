package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"clp/internal/finding"
	"clp/internal/proc"
)

// A codexHook is a hook that Codex has loaded.
type codexHook struct {
	Key, Command, Source, CurrentHash, TrustStatus string
	Enabled, IsManaged                             bool
}

// isActive reports whether Codex runs the hook. It skips other hooks silently.
func (h codexHook) isActive() bool { return h.Enabled && (h.IsManaged || h.TrustStatus == "trusted") }

// buildCodexHookFlags declares and trusts clp's hooks for one run, without changing the user's trust in the project or in other
// hooks. It disables installed copies for that run, since each gate would otherwise run twice.
func buildCodexHookFlags(ctx context.Context, job Job) ([]string, error) {
	flags := []string{"-c", "features.hooks=true"}
	for _, hook := range Codex().Hooks() {
		matcher := ""
		if hook.Group.Matcher != "" {
			matcher = "matcher=" + encodeJSON(hook.Group.Matcher) + ","
		}
		flags = append(flags, "-c", fmt.Sprintf(`hooks.%s=[{%shooks=[{type="command",command=%s,timeout=%.0f}]}]`,
			hook.Event, matcher, encodeJSON(hook.Command()), hook.Group.Handlers[0].Timeout))
	}
	loaded, err := listCodexHooks(ctx, proc.Command{Args: flags, Dir: job.Dir, Env: job.Env})
	if err != nil {
		return nil, err
	}
	var states []string
	for _, hook := range Codex().Hooks() {
		isDeclared := false
		for _, loadedHook := range loaded {
			switch {
			case !hook.MatchesCommand(loadedHook.Command):
			case loadedHook.Source == "sessionFlags":
				isDeclared = true
				states = append(states, fmt.Sprintf("%s={enabled=true,trusted_hash=%s}", encodeJSON(loadedHook.Key), encodeJSON(loadedHook.CurrentHash)))
			default:
				states = append(states, encodeJSON(loadedHook.Key)+"={enabled=false}")
			}
		}
		if !isDeclared {
			return nil, newHooksDisabledFinding(Codex(), "it did not load "+hook.Command()).
				WithFix("update Codex, and check that your organisation's policy allows hooks").Invalid()
		}
	}
	return append(flags, "-c", "hooks.state={"+strings.Join(states, ",")+"}"), nil
}

// CheckCodexHooks returns an error if an interactive Codex session in dir would skip one of clp's hooks.
func CheckCodexHooks(ctx context.Context, dir string) error {
	loaded, err := listCodexHooks(ctx, proc.Command{Dir: dir})
	if err != nil {
		return err
	}
	for _, hook := range Codex().Hooks() {
		if !slices.ContainsFunc(loaded, func(loadedHook codexHook) bool {
			return hook.MatchesCommand(loadedHook.Command) && loadedHook.isActive()
		}) {
			return NewCodexTrustFinding().Invalid()
		}
	}
	return nil
}

// NewCodexTrustFinding returns the finding for project hooks that the user has not trusted in Codex.
func NewCodexTrustFinding() finding.Finding {
	return finding.New("hooks-untrusted", "in a session that you start, Codex skips clp's hooks until you trust and enable them").
		At(Codex().HooksFile, 0).WithFix("start codex here, trust the project, then accept both hooks under /hooks")
}

func listCodexHooks(ctx context.Context, cmd proc.Command) ([]codexHook, error) {
	// The server exits at EOF on stdin, so the pipe stays open until the response arrives.
	input, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = input.Close(), requests.Close() }()
	responses, output := io.Pipe()
	cmd.Args = slices.Concat([]string{"codex", "app-server"}, repeatFlag("-c", "features.plugins=false", "features.apps=false"), cmd.Args)
	cmd.Stdin, cmd.Stdout, cmd.Timeout = input, output, time.Minute
	server, err := proc.Start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	go func() {
		<-server.Done()
		_ = output.Close()
	}()
	_, _ = fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"clp","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, encodeJSON(cmd.Dir))
	hooks, ok := readHookList(responses)
	_, _ = responses.Close(), requests.Close()
	exitStatus := server.Stop()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !ok {
		return nil, finding.New("agent-failed", "Codex did not list its hooks%s", formatOutputTail(exitStatus)).
			WithFix("check that codex starts in %s, and update it", cmd.Dir).Invalid()
	}
	return hooks, nil
}

func readHookList(responses io.Reader) (hooks []codexHook, ok bool) {
	for decoder := json.NewDecoder(responses); ; {
		var response struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if decoder.Decode(&response) != nil {
			return nil, false
		}
		if response.ID == 2 {
			if len(response.Result.Data) == 0 {
				return nil, false
			}
			return response.Result.Data[0].Hooks, true
		}
	}
}
