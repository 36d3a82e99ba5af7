package replay

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// affectsRunner reports whether the difference between two versions of a file can change how
// tests are run or reported. In a manifest, only the runner's sections count.
func affectsRunner(file string, a, b []byte) bool {
	switch {
	case syntax.HasName(file, "package.json"):
		return !slices.Equal(extractRunnerConfig(syntax.Decode(file, a)), extractRunnerConfig(syntax.Decode(file, b)))
	case syntax.HasName(file, "pyproject.toml setup.cfg Cargo.toml"):
		return extractRunnerSections(syntax.Decode(file, a)) != extractRunnerSections(syntax.Decode(file, b))
	case syntax.HasName(file, "pom.xml"):
		return !slices.Equal(testPlugin().FindAllString(syntax.Decode(file, a), -1), testPlugin().FindAllString(syntax.Decode(file, b), -1))
	case syntax.HasName(file, "build.gradle build.gradle.kts"):
		return !slices.Equal(testTask().FindAllString(syntax.Decode(file, a), -1), testTask().FindAllString(syntax.Decode(file, b), -1))
	}
	return syntax.IsRunnerConfig(file) || syntax.HasName(file, "vite.config.* sitecustomize.py usercustomize.py") || file == "pytest.py" ||
		syntax.InDirectory(file, ".cargo .mvn") || slices.Contains([]string{"pytest", "_pytest"}, path.Dir(file))
}

// declaresTestHelper reports whether a Go file outside the tests declares a function that takes a testing.T or testing.TB.
func declaresTestHelper(file string, content []byte) bool {
	return syntax.DetectLanguage(file) == syntax.Go && testingParameter().Match(content)
}

var (
	testingParameter = text.Pattern(`(?m)^func .*\btesting\.TB?\b`)
	testPlugin       = text.Pattern(`(?s)maven-(?:surefire|failsafe)-plugin.*?</plugin>`)
	testTask         = text.Pattern(`(?m)^(?:test\b|testing\b|tasks\b.*[tT]est)(?:.*\{\s*$(?s:.*?)^\}|.*)`)
	testSection      = text.Pattern(`pytest|^\[\[test\]\]|^\[profile\.test`)
)

// extractRunnerConfig returns the test scripts and runner configuration of a package.json, independent of layout and key order.
func extractRunnerConfig(content string) []string {
	manifest := syntax.ParseManifest(content)
	maps.DeleteFunc(manifest.Scripts, func(name, _ string) bool { return !strings.Contains(name, "test") })
	config := []string{fmt.Sprintf("%q", manifest.Scripts)}
	for _, raw := range []json.RawMessage{manifest.Jest, manifest.Mocha, manifest.Ava, manifest.Tap} {
		value := raw
		_ = value.Canonicalize() // an absent value stays empty
		config = append(config, string(value))
	}
	return config
}

// mergeManifest returns a package.json with the scripts and runner settings of another version, and its own dependencies.
func mergeManifest(code, tests []byte) []byte {
	var into, from map[string]json.RawMessage
	if json.Unmarshal(code, &into) != nil || json.Unmarshal(tests, &from) != nil || into == nil {
		return tests
	}
	for _, key := range []string{"scripts", "jest", "mocha", "ava", "tap"} {
		delete(into, key)
		if from[key] != nil {
			into[key] = from[key]
		}
	}
	merged, _ := json.Marshal(into) // cannot fail: each value was just decoded
	return merged
}

func extractRunnerSections(content string) string {
	var retained strings.Builder
	inside := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "[") {
			inside = testSection().MatchString(line)
		}
		if inside || strings.HasPrefix(line, "pytest.") {
			retained.WriteString(strings.TrimSpace(line))
		}
	}
	return retained.String()
}
