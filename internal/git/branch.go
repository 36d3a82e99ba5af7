package git

// ListBranchPaths lists the paths that head has changed since it left base, both sides of a rename included.
func (r Repo) ListBranchPaths(base, head string) ([]string, error) {
	output, err := r.Run("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", string(NoRenames), "--merge-base", base, head, "--")
	return splitNUL(output), err
}

// ResolveTree returns the id of a commit's tree, without starting a process for it.
func (o *Objects) ResolveTree(commit string) (string, error) {
	id, _, err := o.readObject(commit + "^{tree}")
	return id, err
}
