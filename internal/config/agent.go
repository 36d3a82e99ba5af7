package config

import "time"

// Agent names the coding agent, and limits its loop.
type Agent struct {
	AgentProgram  `mapstructure:",squash"`
	Timeout       time.Duration `mapstructure:"timeout" doc:"The time limit of one agent process; 1h by default."`
	VerifyTimeout time.Duration `mapstructure:"verify_timeout" doc:"How long stop-gate waits for verify before it creates a handoff; 55m by default and at most."`
	MaxAttempts   int           `mapstructure:"max_attempts" doc:"The failed attempts at one task that end in a handoff; 10 by default."`
	MaxTime       time.Duration `mapstructure:"max_time" doc:"The agents' time on one change in one run; 8h by default."`
	MaxCost       float64       `mapstructure:"max_cost" doc:"The dollars spent on one change in one run after which no agent starts, where the client reports them; no limit by default."`
	ReviewRounds  int           `mapstructure:"review_rounds" doc:"How many times a failed review is returned to the agent; 2 by default."`
	Retries       int           `mapstructure:"retries" doc:"How many times a transient error, such as a rate limit, is retried; 5 by default."`
	RetryWait     time.Duration `mapstructure:"retry_wait" doc:"The wait before the first retry, which then doubles; 5s by default."`
}

// MaxVerifyTimeout leaves stop-gate time to respond before a client's hook timeout expires.
const MaxVerifyTimeout = 55 * time.Minute

func defaultAgent() Agent {
	return Agent{Timeout: time.Hour, VerifyTimeout: MaxVerifyTimeout, MaxAttempts: 10, MaxTime: 8 * time.Hour, ReviewRounds: 2, Retries: 5, RetryWait: 5 * time.Second}
}

// ClientNames are the supported agent clients.
var ClientNames = []string{"claude", "codex", "gemini"}

// AgentProgram selects an agent: a supported client, or any command.
type AgentProgram struct {
	Client  string   `mapstructure:"client" doc:"claude, codex or gemini."`
	Command string   `mapstructure:"command" doc:"Instead of a client, a shell command that reads its prompt on standard input."`
	Model   string   `mapstructure:"model" doc:"The model that the client is to use."`
	Args    []string `mapstructure:"args" doc:"Arguments to add to the client's command line."`
}

// IsSet reports whether a client or a command is set.
func (s AgentProgram) IsSet() bool { return s.Client != "" || s.Command != "" }
