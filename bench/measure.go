//go:build unix

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

func buildBinary(binary, source string) {
	command := exec.Command("go", "build", "-o", binary, source)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	must(command.Run())
}

// A job is a command to time. args[0] is empty for a peer tool whose flag is not set.
type job struct {
	dir, stdin string
	args       []string
	// maxExitCode is the highest exit code that counts as success.
	maxExitCode int
}

func newJob(dir string, args ...string) job { return job{dir: dir, args: args} }

// newHookJob runs a hook in dir. eventFields are the JSON members of its payload besides session_id and cwd.
func newHookJob(dir, hook, eventFields string) job {
	return job{dir: dir, args: []string{clpPath, hook, "--client", "claude"}, stdin: fmt.Sprintf(`{"session_id":"s","cwd":%q,%s}`, dir, eventFields)}
}

func newStopJob(dir string) job { return newHookJob(dir, "stop-gate", `"hook_event_name":"Stop"`) }

func (j job) allowRefusal() job {
	j.maxExitCode = 1
	return j
}

// A sample is the duration and peak memory of one run.
type sample struct {
	duration time.Duration
	peakMiB  int64
}

func (s sample) String() string {
	if s.duration == 0 {
		return "not run"
	}
	return fmt.Sprintf("%.1f ms", float64(s.duration.Microseconds())/1000)
}

// formatRatio returns the ratio of the durations of s and baseline.
func (s sample) formatRatio(baseline sample) string {
	if s.duration == 0 || baseline.duration == 0 {
		return "not run"
	}
	return fmt.Sprintf("%.1fx", float64(s.duration)/float64(baseline.duration))
}

func (j job) run() sample {
	if j.args[0] == "" {
		return sample{}
	}
	var stderr strings.Builder
	command := exec.Command(j.args[0], j.args[1:]...)
	command.Dir, command.Stderr = j.dir, &stderr
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + workDir, "TMPDIR=" + workDir, "GIT_CONFIG_NOSYSTEM=1", "OPENSPEC_TELEMETRY=0", "DO_NOT_TRACK=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=gc.auto", "GIT_CONFIG_VALUE_0=0",
	}
	if j.stdin != "" {
		command.Stdin = strings.NewReader(j.stdin)
	}
	startTime := time.Now()
	err := command.Run()
	elapsed := time.Since(startTime)
	if code := command.ProcessState.ExitCode(); code < 0 || code > j.maxExitCode {
		log.Panicf("%v in %s: %v\n%s", j.args, j.dir, err, &stderr)
	}
	peakKiB := int64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS == "darwin" {
		peakKiB >>= 10
	}
	return sample{elapsed, peakKiB >> 10}
}

// measureInterleaved alternates between jobs, so that machine load affects all equally. It returns the median of each over
// roundCount runs, after one warm-up run.
func measureInterleaved(roundCount int, jobs ...job) []sample {
	samples := make([][]sample, len(jobs))
	for round := range roundCount + 1 {
		for i, j := range jobs {
			s := j.run()
			if round > 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	medians := make([]sample, len(jobs))
	for i := range jobs {
		medians[i] = findMedian(samples[i])
	}
	return medians
}

func findMedian(samples []sample) sample {
	samples = slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.duration, b.duration) })
	return samples[len(samples)/2]
}
