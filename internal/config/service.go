package config

import (
	"cmp"
	"strings"
	"time"

	"clp/internal/finding"
	"clp/internal/text"
)

// A Service is an entry of `services` in the settings.
type Service struct {
	Name    string        `mapstructure:"name" doc:"A name for output."`
	Run     string        `mapstructure:"run" required:"true" doc:"A shell command that stays in the foreground."`
	Ready   string        `mapstructure:"ready" doc:"A shell command that exits with 0 once the service is ready."`
	URL     string        `mapstructure:"url" doc:"A URL that responds once the service is ready. It may contain variables such as ${CLP_PORT}."`
	Timeout time.Duration `mapstructure:"timeout" doc:"How long to wait for readiness; 1m by default."`
}

// Validate returns an error if the service has no command or no valid readiness check.
func (s Service) Validate() error {
	switch {
	case strings.TrimSpace(s.Run) == "":
		return s.NewFinding("service-invalid", "has no command").WithFix("add `run`").Invalid()
	case strings.TrimSpace(s.Ready) == "" && s.URL == "":
		return s.NewFinding("service-invalid", "has no readiness check").WithFix("add `url`, or a command as `ready`").Invalid()
	case s.URL != "" && !strings.HasPrefix(s.URL, "http://") && !strings.HasPrefix(s.URL, "https://"):
		return s.NewFinding("service-invalid", "has a url that is not http or https: "+s.URL).
			WithFix("write it in full, as in http://127.0.0.1:${CLP_PORT}/health").Invalid()
	case s.Timeout != 0 && s.Timeout < time.Millisecond:
		return s.NewFinding("service-invalid", "has a timeout of "+s.Timeout.String()).WithFix("write it with a unit, as in 30s").Invalid()
	}
	return nil
}

// NewFinding returns a finding whose message is the service's name followed by problem.
func (s Service) NewFinding(code, problem string) finding.Finding {
	return finding.New(code, "the service %q %s", cmp.Or(s.Name, text.OneLine(s.Run)), problem)
}
