package config

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"clp/internal/git"
)

func TestMatchGitignoreAgreesWithGit(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	directory := t.TempDir()
	repo := git.At(t.Context(), directory)
	if _, err := repo.Run("init", "--quiet"); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	join := func(maxCount int, choices ...string) string {
		segments := make([]string, 1+random.IntN(maxCount))
		for i := range segments {
			segments[i] = pick(choices...)
		}
		return strings.Join(segments, "/")
	}
	// Each glob has its own directory and .gitignore, so that one git process answers for all.
	type sample struct{ glob, name string }
	samples := map[string]sample{}
	var queries []string
	for index := range 300 {
		glob := pick("", "", "/") + join(3, "auth", "db", "*", "**", "a*", "?b", "[a-c]*", "[!a]*", "v[[:digit:]]") + pick("", "", "/", "/*.sql", "*.sql", "/x.go")
		if strings.Contains(glob, "***") {
			continue
		}
		prefix := fmt.Sprint(index)
		if err := os.Mkdir(filepath.Join(directory, prefix), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(directory, prefix, ".gitignore"), []byte(glob+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			name := join(3, "auth", "db", "api", "v1") + "/" + pick("x.go", "a.sql", "m.sql")
			samples[prefix+"/"+name] = sample{glob, name}
			queries = append(queries, prefix+"/"+name, prefix+"/"+name+"/child")
		}
	}
	ignored, err := repo.FilterIgnored(queries)
	if err != nil || len(ignored) < len(queries)/10 {
		t.Fatalf("git ignores %d of %d paths: %v", len(ignored), len(queries), err)
	}
	slices.Sort(ignored)
	for query, s := range samples {
		_, expected := slices.BinarySearch(ignored, query)
		// A path may be a submodule, so a glob for directories also covers it if it would as a directory.
		_, asDirectory := slices.BinarySearch(ignored, query+"/child")
		mayDiffer := asDirectory && (strings.HasSuffix(s.glob, "/") || strings.Contains(s.glob, "**"))
		if _, actual := MatchGitignore([]string{s.glob}, s.name); actual != expected && (expected || !mayDiffer) {
			t.Errorf("%q on %q: got %t, git says %t", s.glob, s.name, actual, expected)
		}
	}
}

func TestProtectingAndPermittingGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, name        string
		protects, permits bool
	}{
		{"*.sql", "db/Migrate.SQL", true, false},
		{"auth/*", "auth/oauth/token.go", true, false},
		{"auth/**", "lib/auth/token.go", false, false},
		{"/auth", "lib/auth/token.go", false, false},
		{"./auth", "lib/auth/token.go", false, false},
		{"{auth/,db/schema,*.pem}", "lib/auth/a.go", true, false},
		{"{auth/,db/schema,*.pem}", "lib/db/schema", false, false},
		{"*.{k{ey,db},pem}", "a/b.kdb", true, false},
		{"결제", norm.NFD.String("src/결제/카드.go"), true, false},
		{`db\migrations`, "db/migrations/1.sql", true, false},
		{"app/[id]", "app/[id]/page.tsx", true, true},
		{"*.html", "../other/page.html", false, false},
		{"../shared/**", "../shared/page.html", true, true},
	} {
		settings := &Settings{UI: UI{Paths: []string{c.glob}}}
		for _, check := range []struct {
			settings *Settings
			expected bool
		}{{settings.WithAnchoredGlobs(), c.permits}, {settings, c.protects}} {
			_, risky := check.settings.Risk.Match([]string{c.glob}, c.name)
			if touched := check.settings.UI.TouchedBy([]string{c.name}); risky != check.expected || touched != check.expected {
				t.Errorf("%q on %q, anchored %t: risk %t, ui %t, expected %t", c.glob, c.name, check.settings.Risk.anchored, risky, touched, check.expected)
			}
		}
	}
}
