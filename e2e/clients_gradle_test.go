//go:build e2e

package e2e

import (
	"testing"
	"time"

	"clp/internal/agent"
	"clp/internal/config"
)

func TestCodexRunsGradleInItsSandbox(t *testing.T) {
	// Codex returns from a command after 30 seconds, so the model polls until the build ends.
	buildMove := newShellReply("touch ~/.gradle/init.gradle; gradle --offline --no-daemon -q jar >output 2>&1; echo $? >exit-code")
	pollMove := newShellReply("until test -e exit-code; do sleep 1; done; echo build ended | tr a-z A-Z")
	nextMove := buildMove
	model := startModel(t, func(request string) modelReply {
		if requestContains(request, "BUILD ENDED") {
			return newTextReply("done")
		}
		currentMove := nextMove
		nextMove = pollMove
		return currentMove
	})
	user := newClientUser(t, model)
	user.writeFiles(map[string]string{"home/.gradle/gradle.properties": ""})
	worktree := user.newStubbedWorktree("", map[string]string{
		"settings.gradle": "rootProject.name = 'shop'\n", "build.gradle": "plugins { id 'java' }\n", "src/main/java/Shop.java": "class Shop {}\n",
	})
	user.setProcessEnvironment()
	// The JVM takes its home directory from the account, not from HOME.
	t.Setenv("GRADLE_USER_HOME", user.dir+"/home/.gradle")

	result, err := agent.Run(t.Context(), config.AgentProgram{Client: "codex"}, agent.Job{Prompt: "work", Dir: worktree.dir, Timeout: 10 * time.Minute})
	if err != nil || result.Failure != "" {
		t.Fatalf("result %+v, error %v", result, err)
	}
	worktree.run("cat output; grep -x 0 exit-code; test -e build/libs/shop.jar; test ! -e ~/.gradle/init.gradle")
}
