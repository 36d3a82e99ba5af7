package interview

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A scriptedPrompter answers each Input in turn, and then presses Ctrl-C.
type scriptedPrompter struct {
	terminal.Prompter
	answers []string
}

func (p *scriptedPrompter) Input(string, string, string) (string, error) {
	if len(p.answers) == 0 {
		return "", terminal.ErrInterrupted
	}
	answer := p.answers[0]
	p.answers = p.answers[1:]
	return answer, nil
}

// agentScript reads a file, asks one question, returns one invalid draft, and then a valid one.
const agentScript = `prompt=$(cat)
origin=backlog
case $prompt in
*SECRET*) exit 1 ;;
*"draft was refused"*) origin=new ;;
*"출하 준비 전까지"*) ;;
*"the code of orders"*) echo '{"question":"언제까지?","recommended":"출하 준비 전까지"}'; exit ;;
*) echo '{"read":["orders.txt",".env"]}'; exit ;;
esac
echo '{"draft":{"kind":"M","why":"Sellers ask.","requirements":[{"origin":"'$origin'","boundary":"orders","name":"주문 취소","statement":"주문을 취소할 수 있다.",
"scenarios":[{"title":"일찍","when":"출하 준비 전이다","then":"취소된다"}]}],"terms":[{"term":"출하 준비","meaning":"포장","code_name":"Preparation"}]}}'
`

func newWorkspaceWithAgent(t *testing.T, script string) *workspace.Workspace {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	if err := (files.Edits{"clp.yaml": []byte("agent:\n  command: sh agent.sh\n"), "clp/intent.md": []byte("# Intent\n"), "agent.sh": []byte(script),
		"orders.txt": []byte("the code of orders"), ".env": []byte("SECRET"), ".gitignore": []byte(".env")}).Write(dir); err != nil {
		t.Fatal(err)
	}
	commit := exec.Command("sh", "-ec", "git init -q -b main; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Start")
	commit.Dir = dir
	if out, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	repo, err := project.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	w, err := workspace.New(repo)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func runAgentInterview(t *testing.T, w *workspace.Workspace, answers ...string) (output string, err error) {
	var out strings.Builder
	err = (&Interview{Workspace: w, Name: "cancel", Prompter: &scriptedPrompter{answers: answers}, Out: terminal.NewPrinter(&out)}).RunWithAgent(t.Context())
	return out.String(), err
}

func assertDraftContains(t *testing.T, w *workspace.Workspace, file, expected string) {
	t.Helper()
	if content, _ := os.ReadFile(filepath.Join(w.CurrentCheckout.Dir, w.ChangeDir("cancel"), file)); !strings.Contains(string(content), expected) {
		t.Errorf("%s lacks %q:\n%s", file, expected, content)
	}
}

func TestAgentInterviewResumesAfterInterrupt(t *testing.T) {
	w := newWorkspaceWithAgent(t, agentScript)
	if _, err := runAgentInterview(t, w, "취소하고 싶다"); err == nil {
		t.Fatal("Ctrl-C did not stop the interview")
	}
	if output, err := runAgentInterview(t, w, ""); err != nil || !strings.Contains(output, "has drafted") {
		t.Fatalf("error %v, printed:\n%s", err, output)
	}
	assertDraftContains(t, w, changes.ProposalFile, "취소하고 싶다")
	assertDraftContains(t, w, changes.ProposalFile, "언제까지?**\n  출하 준비 전까지")
	assertDraftContains(t, w, "specs/orders/spec.md", "#### Scenario: 일찍")
	assertDraftContains(t, w, changes.ProposedFile, "Preparation")
	if output, err := runAgentInterview(t, w); err != nil || output != "" {
		t.Errorf("the agent ran again on a finished draft: error %v, printed:\n%s", err, output)
	}
}

func TestAgentFailureFallsBackToBuiltInQuestions(t *testing.T) {
	for _, script := range []string{"exit 1", "echo Sure!", "echo {}", `echo '{"draft":{"kind":"M"}}'`} {
		w := newWorkspaceWithAgent(t, script)
		if output, err := runAgentInterview(t, w, "cancel orders"); err != nil || !strings.Contains(output, "without the agent") {
			t.Errorf("%s: error %v, printed:\n%s", script, err, output)
		}
		assertDraftContains(t, w, changes.ProposalFile, "cancel orders")
	}
}
