package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clp/internal/agent"
	"clp/internal/files"
)

// findWriteHandler returns the handler of a program that modifies files, or nil.
func findWriteHandler(name string) handler {
	switch name {
	case "tee", "sponge", "chmod", "chown":
		return newOperandsHandler("")
	case "touch", "truncate", "shred":
		return newOperandsHandler("-r -d -t -s -n --reference --size --date")
	case "rm", "rmdir", "unlink":
		return func(s *shell, c invocation) { s.checkRemovals(parseOptions(c.args, "").operands) }
	case "sed", "gsed":
		return newInPlaceHandler("-e -f --expression --file", "-i", "-I", "--in-place")
	case "perl", "ruby":
		return newInPlaceHandler("-e -E -I -M -m -r", "-i")
	case "awk", "gawk":
		return newInPlaceHandler("-f -v -F -i", "-i")
	case "prettier":
		return newInPlaceHandler("--config --ignore-path", "-w", "--write")
	case "cp", "mv", "ln", "install", "rsync":
		return func(s *shell, c invocation) { s.handleTransfer(name, c) }
	case "curl", "sort":
		return newOutputOptionHandler("-o", "--output")
	case "wget":
		return newOutputOptionHandler("-O", "--output-document")
	case "dd":
		return (*shell).handleDd
	case "patch":
		return (*shell).handlePatch
	case "apply_patch", "applypatch":
		return func(s *shell, c invocation) {
			s.checkWrites(agent.ParsePatchPaths(strings.Join(c.args, "\n") + "\n" + c.readStdin()))
		}
	}
	return nil
}

func (s *shell) checkWrites(paths []string) {
	for _, path := range paths {
		if path != "" {
			s.checkWrite(s.resolvePath(path))
		}
	}
}

func (s *shell) checkRemovals(paths []string) {
	for _, path := range paths {
		if path != "" {
			s.checkTree(s.resolvePath(path), nil)
		}
	}
}

func newOperandsHandler(valueOptions string) handler {
	return func(s *shell, c invocation) { s.checkWrites(parseOptions(c.args, valueOptions).operands) }
}

// newInPlaceHandler handles a program that rewrites its operands if one of flags is set. An operand that is no existing path is
// taken to be the script.
func newInPlaceHandler(valueOptions string, flags ...string) handler {
	return func(s *shell, c invocation) {
		if line := parseOptions(c.args, valueOptions); line.hasOption(flags...) {
			s.checkWrites(slices.DeleteFunc(line.operands, func(operand string) bool {
				return !pathExists(s.resolvePath(operand)) && !strings.Contains(operand, unknown)
			}))
		}
	}
}

func newOutputOptionHandler(names ...string) handler {
	return func(s *shell, c invocation) {
		if path, _ := parseOptions(c.args, strings.Join(names, " ")).lookupOption(names...); path != "-" {
			s.checkWrites([]string{path})
		}
	}
}

func (s *shell) handleDd(c invocation) {
	for _, arg := range c.args {
		if path, isOutput := strings.CutPrefix(arg, "of="); isOutput {
			s.checkWrites([]string{path})
		}
	}
}

// handleTransfer handles a program whose operands are sources followed by a destination.
func (s *shell) handleTransfer(program string, c invocation) {
	valueOptions := "-t --target-directory -S --suffix -m --mode"
	if program == "rsync" {
		valueOptions = "-e --exclude --include --filter"
	}
	line := parseOptions(c.args, valueOptions)
	sources := line.operands
	destination, intoDirectory := line.lookupOption("--target-directory")
	if program != "rsync" {
		destination, intoDirectory = line.lookupOption("-t", "--target-directory")
	}
	if !intoDirectory {
		if len(sources) < 2 {
			return
		}
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
		intoDirectory = !line.hasOption("-T") && (files.IsDir(s.resolvePath(destination)) || strings.HasSuffix(destination, "/"))
	}
	if program == "mv" {
		s.checkRemovals(sources)
	}
	for _, source := range sources {
		target := s.resolvePath(destination)
		if intoDirectory && (program != "rsync" || !strings.HasSuffix(source, "/")) {
			target = makeAbsolute(target, filepath.Base(source))
		}
		if program == "cp" {
			s.checkWrite(target)
		}
		s.checkTree(target, func(relativePath string) bool {
			return line.hasOption("--delete") || pathExists(makeAbsolute(s.resolvePath(source), relativePath))
		})
	}
}

func (s *shell) handlePatch(c invocation) {
	line := parseOptions(c.args, "-p --strip -i --input -d --directory -o --output")
	subshell := s.newSubshellIn(line, "-d", "--directory")
	switch file, found := line.lookupOption("-i", "--input"); {
	case line.hasOption("--dry-run"):
	case line.hasOption("-o", "--output"):
		newOutputOptionHandler("-o", "--output")(subshell, c)
	case len(line.operands) > 0:
		subshell.checkWrites(line.operands[:1])
	case found:
		subshell.checkWrites(parseDiffPaths(subshell.readFile(file), line))
	default:
		subshell.checkWrites(parseDiffPaths(c.readStdin(), line))
	}
}

func (s *shell) handleGitApply(c invocation) {
	line := parseOptions(c.args, "-p")
	if line.hasOption("--check", "--stat", "--numstat", "--summary") && !line.hasOption("--apply") {
		return
	}
	s.checkWrites(parseDiffPaths(c.readStdin(), line))
	for _, file := range line.operands {
		s.checkWrites(parseDiffPaths(s.readFile(file), line))
	}
}

// parseDiffPaths returns the paths in the headers of a unified diff, without the segments that command's -p strips.
func parseDiffPaths(diff string, command commandLine) []string {
	stripCount := 1
	if value, found := command.lookupOption("-p", "--strip"); found {
		stripCount, _ = strconv.Atoi(value)
	}
	var paths []string
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "--- ") {
			continue
		}
		path, _, _ := strings.Cut(strings.TrimSpace(line[len("+++ "):]), "\t")
		if unquoted, err := strconv.Unquote(path); err == nil {
			path = unquoted
		}
		if path != "/dev/null" {
			segments := strings.Split(path, "/")
			paths = append(paths, strings.Join(segments[max(0, min(stripCount, len(segments)-1)):], "/"))
		}
	}
	return paths
}
