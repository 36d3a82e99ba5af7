package agent

import (
	"cmp"
	"strings"
	"time"

	"clp/internal/proc"
	"clp/internal/secret"
	"clp/internal/text"
)

// A Result is the outcome of an agent's process. It does not indicate whether the work is correct; only verify decides that.
type Result struct {
	// Text is the agent's last message.
	Text string
	// Failure is the reason that the process did not finish its turn, or "".
	Failure  string
	TimedOut bool
	// IsTransient is set if a retry may resolve Failure, as with a rate limit.
	IsTransient bool
	// CostUSD and Tokens are zero where the client does not report them.
	CostUSD  float64
	Tokens   int
	Duration time.Duration
	// Output is the process's stdout and stderr, for a log.
	Output string

	// response is the text that must contain the JSON object for an isolated query.
	response string
}

func (c Client) parseResult(output proc.Result) Result {
	result := c.driver.parseOutput(output)
	result.TimedOut, result.Duration, result.Output = output.TimedOut, output.Duration, output.Output()
	if output.StdoutTruncated { // the retained output may contain only an earlier message
		result.response = ""
	}
	switch {
	case output.TimedOut:
		result.Failure = output.DescribeExit()
	case !output.OK() && result.Failure == "":
		result.Failure = output.DescribeExit() + formatOutputTail(output)
	}
	result.IsTransient = !output.TimedOut && transientFailurePattern().MatchString(result.Failure)
	return result
}

// newMissingResult returns the failure for a client that printed no final record.
func newMissingResult(output proc.Result) Result {
	return Result{Failure: output.DescribeExit() + " and gave no result" + formatOutputTail(output)}
}

// formatOutputTail returns ": " and the last lines of stderr, or else of stdout. It returns "" if both are blank.
func formatOutputTail(output proc.Result) string {
	content := cmp.Or(strings.TrimSpace(string(output.Stderr)), strings.TrimSpace(string(output.Stdout)))
	if content == "" {
		return ""
	}
	return ": " + text.Truncate(text.Tail(secret.Mask(content), 5), 2000)
}

var transientFailurePattern = text.Pattern(`(?i)rate.?limit|too many requests|overloaded|high demand|at capacity|resource.exhausted|` +
	`(service|temporarily) unavailable|stream disconnected|connection (error|reset)|ECONNRESET|ETIMEDOUT|fetch failed|` +
	`request timed out|(status|error|code|http)\W{1,4}(408|429|50[0234]|529)\b`)
