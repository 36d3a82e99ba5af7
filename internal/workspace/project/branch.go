package project

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/git"
	"clp/internal/storage"
)

// A change's branch is clp/<change>. If another project of the repository has that branch,
// it is clp/<change>@<project directory>. No change's name contains the separator.
const qualifierSeparator = "@"

const originRefs = "refs/remotes/origin/"

// A Branch is a change's local branch. Commit is "" if the branch does not exist yet.
type Branch struct{ Name, Commit string }

// qualifyBranch encodes prefix in one component of a ref name, which is also one shell word.
func qualifyBranch(change, prefix string) string {
	var qualifier strings.Builder
	for _, r := range prefix {
		switch {
		case r == '/':
			qualifier.WriteByte('+')
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r > unicode.MaxASCII && unicode.IsMark(r):
			qualifier.WriteRune(r)
		default:
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&qualifier, "%%%02X", b)
			}
		}
	}
	return config.BranchPrefix + change + qualifierSeparator + qualifier.String()
}

// splitBranch is the inverse of qualifyBranch. change is "" if branch is no change's branch.
func splitBranch(branch string) (change, prefix string, qualified bool) {
	name, found := strings.CutPrefix(branch, config.BranchPrefix)
	if !found {
		return "", "", false
	}
	change, qualifier, qualified := strings.Cut(name, qualifierSeparator)
	prefix, _ = url.PathUnescape(strings.ReplaceAll(qualifier, "+", "/"))
	return change, prefix, qualified
}

// ParseBranch returns the change that branch is named after, or "" if there is none or the name is qualified with another project.
func (r *Repo) ParseBranch(branch string) string {
	change, prefix, qualified := splitBranch(branch)
	if qualified && prefix != r.Prefix {
		return ""
	}
	return change
}

// sharesRepository reports whether another project may have branches here. It starts no process.
func (r *Repo) sharesRepository() bool {
	return r.Prefix != "" || files.IsDir(r.State.Path(projectsDir))
}

// GetBranchName returns the name of a change's branch. If git fails, it returns the qualified name, which no other project has.
func (r *Repo) GetBranchName(change string) string {
	switch {
	case change != "" && r.CurrentCheckout.Change() == change:
		return r.CurrentCheckout.Branch
	case !r.sharesRepository():
		return config.BranchPrefix + change
	}
	branch, err := r.FindBranch(change)
	if err != nil {
		return qualifyBranch(change, r.Prefix)
	}
	return branch.Name
}

// FindBranch returns the branch that a change has, or would get if it were started now.
func (r *Repo) FindBranch(change string) (Branch, error) {
	plain, qualified := config.BranchPrefix+change, qualifyBranch(change, r.Prefix)
	refs, err := r.Git.ListRefs(git.BranchRefPrefix+plain, git.BranchRefPrefix+qualified, originRefs+plain, originRefs+qualified)
	if err != nil {
		return Branch{}, err
	}
	return r.chooseBranch(change, refs)
}

// ListBranches returns the existing branch of each of the project's changes, by the change's name.
func (r *Repo) ListBranches() (map[string]Branch, error) {
	refs, err := r.Git.ListRefs(git.BranchRefPrefix + config.BranchPrefix)
	branches := map[string]Branch{}
	for ref := range refs {
		change := r.ParseBranch(strings.TrimPrefix(ref, git.BranchRefPrefix))
		if change == "" {
			continue
		}
		branch, err := r.chooseBranch(change, refs)
		if err != nil {
			return nil, err
		}
		if branch.Commit != "" {
			branches[change] = branch
		}
	}
	return branches, err
}

// chooseBranch decides between the two names of a change's branch. Local refs take precedence over origin's.
func (r *Repo) chooseBranch(change string, refs map[string]string) (Branch, error) {
	plain, qualified := config.BranchPrefix+change, qualifyBranch(change, r.Prefix)
	name := plain
	var err error
	switch local, remote := refs[git.BranchRefPrefix+plain], refs[originRefs+plain]; {
	case !r.sharesRepository():
	case refs[git.BranchRefPrefix+qualified] != "", local == "" && refs[originRefs+qualified] != "":
		name = qualified
	case local != "" || remote != "":
		var owned bool
		if local != "" {
			owned, err = r.ownsLocalBranch(change, local)
		} else {
			owned, err = r.ownsCommit(change, remote)
		}
		if !owned {
			name = qualified
		}
	}
	return Branch{name, refs[git.BranchRefPrefix+name]}, err
}

// confirmCurrentChange checks the owner of the current branch if no start record names it.
func (r *Repo) confirmCurrentChange() error {
	change := r.CurrentCheckout.Change()
	if change == "" || !r.sharesRepository() {
		return nil
	}
	if _, found := readOwner(r.CurrentCheckout.Top, change); found {
		return nil
	}
	branch, err := r.FindBranch(change)
	if branch.Name != r.CurrentCheckout.Branch {
		r.CurrentCheckout.change = ""
	}
	return err
}

// readOwner returns the directory of the project that made the worktree at top for change.
// The record of a project that has since moved does not count.
func readOwner(top, change string) (prefix string, found bool) {
	gitDir := git.FindGitDir(top)
	if gitDir == "" {
		return "", false
	}
	started, _ := ReadStartRecord(gitDir) // findBase reports a damaged record
	if started == nil || started.Change != change {
		return "", false
	}
	return started.Project, files.IsDir(filepath.Join(top, started.Project))
}

// ownsLocalBranch reports whether the local branch clp/<change>, which is at commit, is this project's.
func (r *Repo) ownsLocalBranch(change, commit string) (bool, error) {
	checkout, err := r.FindCheckout(config.BranchPrefix + change)
	if err != nil {
		return false, err
	}
	if checkout.Top != "" {
		if owner, found := readOwner(checkout.Top, change); found {
			return owner == r.Prefix, nil
		}
	}
	return r.ownsCommit(change, commit)
}

// ownsCommit reports whether commit, the tip of a branch named after change, belongs to this project's change.
func (r *Repo) ownsCommit(change, commit string) (bool, error) {
	changesDir := path.Join(r.Settings.Root, "changes")
	// A pull request's branch adds the approval itself.
	paths, _ := r.Git.ListBranchPaths(r.BaseTip, commit) // without a merge base, the remaining evidence decides
	approvedBy := map[bool]bool{}
	for _, name := range paths {
		if dir, file := path.Split(name); file == "approval.json" && strings.Contains(path.Base(dir), change) {
			approvedBy[strings.HasPrefix(dir, r.ToRepositoryPath(changesDir)+"/")] = true
		}
	}
	if len(approvedBy) == 1 {
		return approvedBy[true], nil
	}
	open, err := r.At(commit).ID(path.Join(changesDir, change))
	if err != nil {
		return false, err
	}
	archived, err := r.At(commit).List(path.Join(changesDir, "archive"))
	if open == "" && !slices.ContainsFunc(archived, func(entry files.Entry) bool { return strings.Contains(entry.Name, change) }) {
		return false, err
	}
	return !r.startedByOtherProject(change), nil
}

// startedByOtherProject reports whether only another project has allocated ports to change. Starting a change
// allocates them until it ends, so the result is valid after the worktree is deleted, and when the base has both approvals.
func (r *Repo) startedByOtherProject(change string) bool {
	allocated, _ := storage.Load[portAllocations](r.getSharedStore(), portsFile)
	if allocated == nil {
		return false
	}
	owners := slices.DeleteFunc(slices.Collect(maps.Keys(allocated.Ranges)), func(records string) bool {
		return filepath.Base(records) != change || !files.IsDir(records)
	})
	return len(owners) > 0 && !slices.Contains(owners, r.ChangeStore(change).Path())
}
