package agent

import (
	"os"
	"path/filepath"
	"slices"

	"clp/internal/files"
)

// listWritableDirs returns the existing directories other than Dir to which the job needs write access.
func (j Job) listWritableDirs() []string {
	directories := append([]string{j.Checkout}, j.WritableDirs...)
	if j.GitCommonDir != "" {
		directories = append(directories, filepath.Join(j.GitCommonDir, "clp"), filepath.Join(j.GitCommonDir, "objects"))
	}
	return slices.DeleteFunc(directories, func(dir string) bool { return dir == j.Dir || !files.IsDir(dir) })
}

// prepareBuildCaches returns the cache directories of common build tools. A sandbox grants access only to existing directories, so
// it creates those that a sandboxed tool could not.
func prepareBuildCaches() []string {
	caches := []string{os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")}
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(cache, 0o700) == nil {
		caches = append(caches, cache)
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{"go/pkg", ".npm", ".cargo/registry", ".cargo/git", ".m2/repository"} {
			caches = append(caches, filepath.Join(home, dir))
		}
	}
	// Gradle's home itself stays read-only: its init.d and gradle.properties apply to every build of the user.
	for _, name := range []string{"caches", "native", "daemon", "wrapper", ".tmp"} {
		dir := filepath.Join(resolveUserDir("GRADLE_USER_HOME", ".gradle"), name)
		_ = os.Mkdir(dir, 0o777) // fails if it exists, or if the user has no Gradle home
		caches = append(caches, dir)
	}
	return slices.DeleteFunc(caches, func(dir string) bool { return !files.IsDir(dir) })
}
