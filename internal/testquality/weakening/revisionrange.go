package weakening

import (
	"clp/internal/codediff"
	"clp/internal/finding"
	"clp/internal/git"
)

// ReadRange returns the input of Scan for the revisions base...head, and the number of changed files.
func ReadRange(repo git.Repo, base, head string) (sources []File, fileCount int, err error) {
	if err := repo.RequireRepository(); err != nil {
		return nil, 0, err
	}
	var commits []string
	for _, revision := range []string{base, head} {
		commit, err := repo.ResolveCommit(revision)
		if err != nil {
			return nil, 0, err
		}
		if commit == "" {
			return nil, 0, finding.New("usage", "%q is not a commit here", revision).WithFix("give two commits, such as main HEAD").Invalid()
		}
		commits = append(commits, commit)
	}
	// Without the merge base, later additions on base would look like deletions on head.
	if fork, err := repo.FindMergeBase(commits[0], commits[1]); err == nil && fork != commits[1] {
		commits[0] = fork
	}
	objects := repo.OpenObjects()
	defer objects.Close()
	diff, err := codediff.Read(repo, objects, commits[0], commits[1], codediff.Options{})
	if err != nil {
		return nil, 0, err
	}
	sources, err = ReadFiles(diff)
	return sources, len(diff), err
}
