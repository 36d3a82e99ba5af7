package config

import (
	"slices"
	"time"
)

// UI describes the screens, and how they are evaluated.
type UI struct {
	Paths     []string      `mapstructure:"paths" glob:"true" doc:"Globs of the files that make up the screens, as in .gitignore. A change that touches one is evaluated."`
	Run       string        `mapstructure:"run" doc:"A shell command that serves the app in the foreground. It starts after the services."`
	URL       string        `mapstructure:"url" doc:"The app's address; http://127.0.0.1:${CLP_PORT}/ by default."`
	Evaluator string        `mapstructure:"evaluator" doc:"A shell command that operates the screens and scores each scenario. Without one the change waits."`
	Threshold int           `mapstructure:"threshold" doc:"The score, out of 100, that every scenario needs; 80 by default."`
	Timeout   time.Duration `mapstructure:"timeout" doc:"The evaluator's time limit; 10m by default."`

	anchored bool
}

func defaultUI() UI {
	return UI{URL: "http://127.0.0.1:${CLP_PORT}/", Threshold: 80, Timeout: DefaultTimeout}
}

// TouchedBy reports whether any of paths matches ui.Paths.
func (ui UI) TouchedBy(paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		_, found := matchProtected(ui.Paths, name, ui.anchored)
		return found
	})
}
