package git

import (
	"strconv"
	"strings"
	"time"
)

// A Commit is one entry of a history.
type Commit struct {
	ID      string
	Parents []string
	Author  string
	Time    time.Time
	Message string
	// Files is set if the arguments of Log include --name-only.
	Files []string
}

// Subject is the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Trailers returns the values of the message's "Key: value" lines. They are
// recognized anywhere below the subject, where a squash merge may have left them.
func (c Commit) Trailers(key string) []string {
	var values []string
	_, body, _ := strings.Cut(c.Message, "\n")
	for line := range strings.Lines(body) {
		if name, value, found := strings.Cut(line, ":"); found && strings.EqualFold(strings.TrimSpace(name), key) {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// Log returns the commits that git log selects with the arguments, newest first.
func (r Repo) Log(args ...string) ([]Commit, error) {
	output, err := r.Run(append([]string{"log", "-z", "--root", "--no-renames", "--no-follow", "--no-relative", "--encoding=UTF-8",
		"--format=%x00%H %ct %P%n%an <%ae>%n%B"}, args...)...)
	var commits []Commit
	startsCommit := false // the format's leading NUL makes an empty field, which no path or message is
	for _, field := range splitNUL(output) {
		switch {
		case field == "":
			startsCommit = true
		case startsCommit:
			commits, startsCommit = append(commits, parseCommit(field)), false
		default:
			last := &commits[len(commits)-1]
			last.Files = append(last.Files, strings.TrimPrefix(field, "\n"))
		}
	}
	return commits, err
}

func parseCommit(record string) Commit {
	ids, rest, _ := strings.Cut(record, "\n")
	author, message, _ := strings.Cut(rest, "\n")
	columns := strings.Fields(ids)
	seconds, _ := strconv.ParseInt(columns[1], 10, 64)
	return Commit{ID: columns[0], Parents: columns[2:], Author: author, Time: time.Unix(seconds, 0).UTC(), Message: message}
}
