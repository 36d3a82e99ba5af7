// Package config reads clp.yaml. A key that is unknown or has the wrong type
// is an error, because a gate must not run on rules that it misread.
package config

import (
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

	"clp/internal/finding"
	"clp/internal/text"
)

// FileName is the settings file. Its directory is the project's directory.
const FileName = "clp.yaml"

// PullRequest is the Landing for a protected base branch.
const PullRequest = "pull-request"

// Settings are a project's rules. The tags describe each key for validation and for the schema.
type Settings struct {
	Root        string              `mapstructure:"root" doc:"The directory of the spec tree."`
	Base        string              `mapstructure:"base" doc:"The branch that changes land on."`
	Language    string              `mapstructure:"language" enum:"en,ko" doc:"The language of the files that clp scaffolds."`
	Landing     string              `mapstructure:"landing" enum:"merge,pull-request" doc:"Merge into the base, or leave the branch ready for a pull request."`
	Checks      []Check             `mapstructure:"checks" doc:"What verify runs, in order."`
	Services    []Service           `mapstructure:"services" doc:"Programs to start before a scenario's own steps."`
	Worktree    Worktree            `mapstructure:"worktree" doc:"How to prepare each checkout that clp makes."`
	Agent       Agent               `mapstructure:"agent" doc:"The coding agent."`
	Review      Review              `mapstructure:"review" doc:"The reviewer. Without one the agent's client reviews, and without an agent a person does."`
	Risk        Risk                `mapstructure:"risk" doc:"Globs of the paths that make a change risky. They match as in .gitignore."`
	UI          UI                  `mapstructure:"ui" doc:"The screens."`
	Autonomy    string              `mapstructure:"autonomy" enum:"A1,A2,A3" doc:"A1: a person approves every merge. A2: low risk merges by itself. A3: medium does too."`
	TrackRecord TrackRecord         `mapstructure:"track_record" doc:"The window and thresholds by which clp recommends a level."`
	Notify      string              `mapstructure:"notify" doc:"A shell command to call when something starts waiting for a person."`
	Keywords    map[string][]string `mapstructure:"keywords" doc:"Additional keywords for headings and steps, by kind."`
}

// A Check is one command that verify runs.
type Check struct {
	Name    string        `mapstructure:"name" doc:"A name for output."`
	Run     string        `mapstructure:"run" required:"true" doc:"A shell command, run in the project's directory."`
	Report  string        `mapstructure:"report" doc:"stdout, or a glob of the report files. Without it only the exit code counts."`
	Timeout time.Duration `mapstructure:"timeout" doc:"The time limit; 10m by default."`
}

// Stdout is the Report of a check that prints its report.
const Stdout = "stdout"

// Worktree configures how a new checkout is prepared.
type Worktree struct {
	Dir      string   `mapstructure:"dir" doc:"Where worktrees go, relative to the repository; ../<repository>.worktrees by default."`
	Copy     []string `mapstructure:"copy" doc:"Ignored files and directories to copy from the main checkout, in addition to node_modules and virtual environments. An empty list, or worktree.setup, turns that default off."`
	Setup    string   `mapstructure:"setup" doc:"A shell command to run in each new checkout."`
	Teardown string   `mapstructure:"teardown" doc:"A shell command to run before a checkout is removed."`
}

// Review names the reviewer.
type Review struct {
	AgentProgram `mapstructure:",squash"`
	Timeout      time.Duration `mapstructure:"timeout" doc:"The reviewer's time limit; 10m by default."`
	Generated    []string      `mapstructure:"generated" glob:"true" doc:"Globs of generated files, which the package lists and does not show."`
}

// Risk contains the globs that rate a change.
type Risk struct {
	High   []string `mapstructure:"high" glob:"true" doc:"A change here always waits for a person."`
	Medium []string `mapstructure:"medium" glob:"true" doc:"A change here merges by itself only at A3."`

	anchored bool
}

// DefaultTimeout limits a check, a reviewer or a set-up command that names no limit.
const DefaultTimeout = 10 * time.Minute

const maxBytes = 1 << 20

// Parse reads the content of a clp.yaml.
func Parse(raw []byte) (*Settings, error) {
	if len(raw) > maxBytes {
		return nil, newFinding(0, "the file is over the limit of 1 MiB").WithFix("keep only settings in it").Invalid()
	}
	content, err := text.Decode(FileName, raw)
	if err != nil {
		return nil, err
	}
	lines, err := checkTypes(content)
	if err != nil {
		return nil, err
	}
	reader := viper.New()
	reader.SetConfigType("yaml")
	settings := &Settings{Root: "clp", Base: "main", Language: "en", Landing: "merge", Autonomy: "A1",
		Agent: defaultAgent(), UI: defaultUI(), TrackRecord: defaultTrackRecord()}
	err = reader.ReadConfig(strings.NewReader(content))
	if err == nil {
		err = reader.UnmarshalExact(settings, viper.DecodeHook(mapstructure.StringToTimeDurationHookFunc()),
			func(c *mapstructure.DecoderConfig) { c.WeaklyTypedInput = false })
	}
	if err != nil {
		return nil, newSyntaxError(err)
	}
	settings.applyDefaults()
	return settings, settings.validate(lines).Invalid()
}

func newFinding(line int, format string, args ...any) finding.Finding {
	return finding.New("settings", format, args...).At(FileName, line)
}

// BranchPrefix starts the name of every change's branch.
const BranchPrefix = "clp/"
