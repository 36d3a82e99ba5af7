package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clp/internal/git/layout"
	"clp/internal/text"
)

// WatchRepository makes Mask cover the dotenv files in all checkouts of a repository.
// commonDir is git's common directory, and checkout the root of the current checkout.
func WatchRepository(commonDir, checkout string) {
	global.mutex.Lock()
	defer global.mutex.Unlock()
	if global.commonDir != commonDir || global.checkout != checkout {
		global.commonDir, global.checkout, global.nextScan = commonDir, checkout, time.Time{}
	}
}

// ScanDirectory makes Mask cover the dotenv files that are now in dir and below it.
func ScanDirectory(dir string) {
	global.mutex.Lock()
	defer global.mutex.Unlock()
	global.scanDirectories([]string{dir})
}

// scanRepository scans the watched checkouts, at intervals that limit scanning to 2% of the run time.
func (r *registry) scanRepository() {
	started := time.Now()
	if r.commonDir == "" || started.Before(r.nextScan) {
		return
	}
	r.scanDirectories(r.listCheckouts())
	r.nextScan = time.Now().Add(max(time.Second, 50*time.Since(started)))
}

// listCheckouts returns the root of each checkout. It starts no process.
func (r *registry) listCheckouts() []string {
	checkouts := []string{r.checkout}
	if filepath.Base(r.commonDir) == ".git" {
		checkouts = append(checkouts, filepath.Dir(r.commonDir))
	}
	for _, worktree := range layout.ListLinkedWorktrees(r.commonDir) {
		checkouts = append(checkouts, worktree.Dir)
	}
	slices.Sort(checkouts)
	return slices.Compact(checkouts)
}

var templateName = text.Pattern(`(?i)(^|[._-])(example|sample|template|tmpl|dist|defaults?|schema)(\.|$)`)

// scanDirectories adds the secrets in the dotenv files below dirs. A value that
// a template such as .env.example also has is public, and so is a part of a checkout's path.
func (r *registry) scanDirectories(dirs []string) {
	var private []variable
	public := map[variable]bool{}
	for _, dir := range dirs {
		for _, file := range findDotenvFiles(dir) {
			variables := readDotenvFile(file)
			if !templateName().MatchString(filepath.Base(file)) {
				private = append(private, variables...)
				continue
			}
			for _, v := range variables {
				public[v] = true
			}
		}
	}
	paths := strings.Join(dirs, "\n") + "\n" + r.commonDir
	for _, v := range private {
		if !public[v] {
			r.addSecrets(v.name, slices.DeleteFunc(findDotenvSecrets(v.name, v.value), func(value string) bool { return strings.Contains(paths, value) }))
		}
	}
}

// skippedDirectories contain dependencies, caches and build output.
var skippedDirectories = []string{
	".git", "node_modules", "vendor", ".venv", "venv", "site-packages", "__pycache__", ".tox", "target", ".gradle", ".next", ".cache",
}

func isDotenvName(name string) bool {
	return strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".env.")
}

// findDotenvFiles returns the dotenv files below dir, sorted. Unlike filepath.WalkDir, it neither sorts nor builds the paths of other files.
func findDotenvFiles(dir string) (files []string) {
	directory, err := os.Open(dir)
	if err != nil { // what clp cannot read, the programs that it starts cannot read either
		return nil
	}
	entries, _ := directory.ReadDir(-1)
	_ = directory.Close()
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && !slices.Contains(skippedDirectories, name):
			files = append(files, findDotenvFiles(filepath.Join(dir, name))...)
		case !entry.IsDir() && isDotenvName(name):
			files = append(files, filepath.Join(dir, name))
		}
	}
	slices.Sort(files)
	return files
}

type variable struct{ name, value string }

// readDotenvFile reads nothing from a named pipe, which password managers mount as .env and which would block.
func readDotenvFile(path string) []variable {
	const maxFileSize = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil
	}
	raw, _ := os.ReadFile(path)
	content, err := text.Decode(path, raw)
	if err != nil {
		content = string(raw)
	}
	return parseDotenv(content)
}

var (
	assignment    = text.Pattern(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|` + "`([^`]*)`" + `|(.*))`)
	inlineComment = text.Pattern(`(^|\s)#.*`)
)

// parseDotenv returns each value in the forms that dotenv loaders read it. Unlike a loader
// it skips a line that it cannot parse, and keeps both values of a repeated name.
func parseDotenv(content string) (variables []variable) {
	unescaper := strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$")
	for _, match := range assignment().FindAllStringSubmatch(strings.ReplaceAll(content, "\r\n", "\n"), -1) {
		unquoted := strings.TrimSpace(inlineComment().ReplaceAllString(match[5], ""))
		beforeHash, _, _ := strings.Cut(unquoted, "#")
		for _, value := range slices.Compact([]string{match[2], unescaper.Replace(match[2]), match[3], match[4], unquoted, beforeHash}) {
			if value != "" {
				variables = append(variables, variable{match[1], value})
			}
		}
	}
	return variables
}
