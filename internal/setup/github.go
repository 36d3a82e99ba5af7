package setup

import (
	"cmp"
	"strconv"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
)

const workflowTemplate = `# Runs clp's gates on pull requests and on the base branch.
#
# clp has no public download address, so this workflow builds it from a git repository that you name.
# Set these under Settings > Secrets and variables > Actions > Variables:
#   CLP_REPOSITORY  the git URL of your copy of clp (a secret of that name also works)
#   CLP_REF         the commit, tag or branch to build; the default branch if unset
name: <name>

on:
  pull_request:
    branches: [<base>]
  push:
    branches: [<base>]

permissions:
  contents: read

jobs:
  clp:
    name: <name>
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: <dir>
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # audit reads the whole history
          persist-credentials: false

      - name: Build clp
        id: build
        env:
          CLP_REPOSITORY: ${{ secrets.CLP_REPOSITORY || vars.CLP_REPOSITORY }}
          CLP_REF: ${{ vars.CLP_REF }}
        run: |
          if [ -z "$CLP_REPOSITORY" ]; then
            echo "::error::Set the repository variable CLP_REPOSITORY to the git URL of your copy of clp."
            exit 1
          fi
          git clone --quiet -- "$CLP_REPOSITORY" "$RUNNER_TEMP/clp"
          cd "$RUNNER_TEMP/clp"
          git checkout --quiet "${CLP_REF:-HEAD}"
          GOTOOLCHAIN=auto GOBIN="$RUNNER_TEMP/bin" go install ./cmd/clp
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # Install here whatever the checks in clp.yaml need and the runner lacks.
<setup>
      - name: Verify the change, or else check the spec tree
        env:
          BRANCH: ${{ github.head_ref }}
          BASE: ${{ github.base_ref }}
          CHANGES: <changes>
        run: |
          if [[ "$BRANCH" == clp/* ]] && ! git diff --quiet "origin/$BASE...HEAD" -- "$CHANGES"; then
            clp verify "${BRANCH#clp/}"
          else
            clp check
          fi

      - name: Audit
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: clp audit
`

// RenderGitHubWorkflow returns the workflow that runs verify and audit. prefix is the project's directory relative to the repository
// root; if it is not empty, the file's path starts with "../".
func RenderGitHubWorkflow(settings *config.Settings, prefix string) files.Edits {
	name, pathToRoot, setupStep := "clp", "", ""
	if prefix != "" {
		name, pathToRoot = "clp-"+strings.ReplaceAll(prefix, "/", "-"), strings.Repeat("../", strings.Count(prefix, "/")+1)
	}
	if settings.Worktree.Setup != "" {
		setupStep = "      - name: Prepare the checkout\n        run: " + quoteWorkflowValue(settings.Worktree.Setup) + "\n"
	}
	branchFilter := strings.NewReplacer("+", `\+`, "!", `\!`).Replace(settings.Base)
	content := strings.NewReplacer("<name>", quoteWorkflowValue(name), "<base>", strconv.Quote(branchFilter), "<dir>", quoteWorkflowValue(cmp.Or(prefix, ".")),
		"<changes>", quoteWorkflowValue(changes.Layout{Root: settings.Root}.ChangesDir()), "<setup>", setupStep).Replace(workflowTemplate)
	return files.Edits{pathToRoot + ".github/workflows/" + name + ".yml": []byte(content)}
}

// quoteWorkflowValue quotes value so that neither YAML nor Actions interprets it.
func quoteWorkflowValue(value string) string {
	return strconv.Quote(strings.ReplaceAll(value, "${{", "${{ '${{' }}"))
}
