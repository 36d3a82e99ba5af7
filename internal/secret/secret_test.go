package secret

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// resetRegistry gives the test a registry that has not read the environment yet.
func resetRegistry(t *testing.T) {
	previous := global
	global = &registry{}
	t.Cleanup(func() { global = previous })
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEnvironmentVariables(t *testing.T) {
	for _, c := range []struct{ name, value, expected string }{
		{"API_TOKEN", "f81d4fae7dec", "[secret:API_TOKEN]"},
		{"PGPASSWORD", "hunter2", "[secret:PGPASSWORD]"},
		{"npm_config__authToken", "f81d4fae7dec", "[secret:npm_config__authToken]"},
		{"AWS_SECRET_ACCESS_KEY", "/81d4fae/7dec", "[secret:AWS_SECRET_ACCESS_KEY]"},
		{"DATABASE_URL", "postgres://shop:p%40ss-w0rd@db/shop", "postgres://shop:[secret:DATABASE_URL]@db/shop"},
		{"FEED", "https://example.com/?page=100000&api_key=f81d4fae", "https://example.com/?page=100000&api_key=[secret:FEED]"},
		{"DATABASE_URL", "postgres://postgres:postgres@db/shop", ""},
		{"USE_AUTH", "true", ""},
		{"TOKEN_TTL", "604800", ""},
		{"SECRET_STAGE", "development", ""},
		{"GIT_AUTHOR_NAME", "Test Author", ""},
		{"GIT_CONFIG_KEY_0", "safe.directory", ""},
		{"TOKEN_FILE", "config/token.txt", ""},
		{"SSH_KEY", t.TempDir(), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			resetRegistry(t)
			t.Setenv(c.name, c.value)
			if c.expected == "" {
				c.expected = c.value
			}
			if actual := Mask(Mask(c.value)); actual != c.expected {
				t.Errorf("Mask(%q) = %q, expected %q", c.value, actual, c.expected)
			}
		})
	}
}

func TestEscapedSecrets(t *testing.T) {
	const value = `a"b<c>&d/e f+é'\9`
	resetRegistry(t)
	t.Setenv("API_TOKEN", value)
	quoted, _ := json.Marshal(value)
	var markup strings.Builder
	_ = xml.EscapeText(&markup, []byte(value))
	for _, encoded := range []string{
		string(quoted[1 : len(quoted)-1]), markup.String(), url.QueryEscape(value), url.PathEscape(value),
		`a\"b<c>&d/e f+\u00e9'\\9`, `a&quot;b&lt;c&gt;&amp;d/e f+é&apos;\9`,
	} {
		if actual := Mask(encoded); actual != "[secret:API_TOKEN]" {
			t.Errorf("Mask(%q) = %q", encoded, actual)
		}
	}
}

func TestShortenedSecrets(t *testing.T) {
	resetRegistry(t)
	t.Setenv("API_TOKEN", "dummyQ4Lm8Zr2Tn6Wc0Hb5Yd9Kf3")
	t.Setenv("HOOK_SECRET", "https://example.com/T01/x9Yz81")
	for input, expected := range map[string]string{
		"a\n'dummyQ4Lm8Zr...6Wc0Hb5Yd9Kf3' == 1\n": "a\n'*...*' == 1\n",
		"'Bearer dummyQ…' and ...Yd9Kf3":           "'Bearer *…' and ...*",
		"'dummyQ4Lm'... 19 more characters":        "'*'... 19 more characters",
		"'dummyQ4[14 chars]5Yd9Kf3'":               "'*[14 chars]*'",
		"...Yd9Kf3...dummyQ4...":                   "...*...*...",
		"dummy...d9Kf3 dummyQ4L.. ....":            "dummy...d9Kf3 dummyQ4L.. ....",
		"GET https://example.com/...":              "GET https://example.com/...",
	} {
		expected = strings.ReplaceAll(expected, "*", "[secret:API_TOKEN]")
		if actual := Mask(input); actual != expected || Mask(actual) != actual {
			t.Errorf("Mask(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func TestBase64SecretsAtEachAlignment(t *testing.T) {
	const value = "dummy???>>>~~~Q4Lm"
	resetRegistry(t)
	t.Setenv("API_TOKEN", value)
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, before := range []string{"", "a:", "ab:", "abc:"} {
			for _, after := range []string{"", "\n", ":x"} {
				actual := Mask(encoding.EncodeToString([]byte(before + value + after)))
				head, tail, isMasked := strings.Cut(strings.TrimRight(actual, "="), "[secret:API_TOKEN]")
				if !isMasked || len(head)*6 >= len(before)*8+6 || len(tail)*6 >= len(after)*8+12 {
					t.Errorf("the encoding of %q is masked as %q", before+value+after, actual)
				}
			}
		}
	}
}

func TestDotenvFilesOfAllCheckouts(t *testing.T) {
	resetRegistry(t)
	root := t.TempDir()
	for name, content := range map[string]string{
		"shop-backend-api/.env": "\ufeffexport FIRST=value-in-main-1 # comment\r\nnot an assignment\nPEM=\"-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG\n-----END KEY-----\"\n" +
			"NODE_ENV=development\nPORT=3000\nREGION=us-east-1\nTITLE='Corner Shop Online'\nAPI=http://localhost:3000/api/v1\n" +
			"API_KEY=replace-with-yours\nPROJECT=shop-backend-api\nHOOK=https://example.com/T01/B02/x9Yz81\n",
		"shop-backend-api/.env.example":              "API_KEY=replace-with-yours\n",
		"shop-backend-api/node_modules/p/.env":       "KEY=value-of-dependency\n",
		"shop-backend-api/.git/worktrees/one/gitdir": "../../../../linked/.git\n",
		"linked/apps/web/.env.local":                 "SECOND='value in # worktree'\n",
		"linked/deploy/prod.env":                     "THIRD=s3cr3tval\n",
	} {
		writeFile(t, filepath.Join(root, name), content)
	}
	WatchRepository(filepath.Join(root, "shop-backend-api", ".git"), filepath.Join(root, "shop-backend-api"))
	const ordinary = "development 3000 us-east-1 Corner Shop Online http://localhost:3000/api/v1 replace-with-yours shop-backend-api value-of-dependency"
	if actual := Mask(ordinary); actual != ordinary {
		t.Errorf("ordinary values were masked: %s", actual)
	}
	scratch := t.TempDir()
	writeFile(t, filepath.Join(scratch, ".env"), "LATE=written-by-a-check\n")
	ScanDirectory(scratch)
	actual := Mask("value-in-main-1|value in # worktree|s3cr3tval|  MIIEvQIBADANBgkqhkiG|https://example.com/T01/B02/x9Yz81|written-by-a-check")
	if expected := "[secret:FIRST]|[secret:SECOND]|[secret:THIRD]|  [secret:PEM]|[secret:HOOK]|[secret:LATE]"; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestBufferRetainsNoPartOfASecret(t *testing.T) {
	const value, limit = "ZQXJKVWZQYXJ", 40
	resetRegistry(t)
	t.Setenv("API_TOKEN", value)
	for before := range 2 * limit {
		for after := range 2 * limit {
			input := "<" + strings.Repeat(".", before) + value + value + strings.Repeat(".", after) + ">"
			buffer := Buffer{Limit: limit}
			for rest := input; rest != ""; {
				length := min(len(rest), 1+after)
				buffer.Append(rest[:length])
				rest = rest[length:]
			}
			actual := strings.ReplaceAll(buffer.String(), "[secret:API_TOKEN]", "")
			if strings.ContainsAny(actual, value) || actual[0] != '<' || !strings.HasSuffix(actual, ">") || buffer.Len() > 2*limit {
				t.Fatalf("%q is retained as %q", input, actual)
			}
			if len(input) <= limit && buffer.Unmasked() != input {
				t.Fatalf("%q is within the limit, and changed to %q", input, buffer.Unmasked())
			}
		}
	}
}

func TestJSONKeepsItsStructureAndIdentifiers(t *testing.T) {
	resetRegistry(t)
	t.Setenv("API_TOKEN", "12345678")
	const document = `{"id": "12345678", "size": 12345678, "title": "12345678", "tests": [{"name": "a\u00312345678"}], "evidence": ["\n12345678"]}`
	expected := `{"id": "12345678", "size": 12345678, "title": "12345678", "tests": [{"name": "a[secret:API_TOKEN]"}], "evidence": ["\n[secret:API_TOKEN]"]}`
	if actual := string(MaskRecord([]byte(document))); actual != expected {
		t.Errorf("MaskRecord returned %s", actual)
	}
	expected = strings.Replace(expected, `"title": "12345678"`, `"title": "[secret:API_TOKEN]"`, 1)
	if actual := string(MaskJSON([]byte(document))); actual != expected {
		t.Errorf("MaskJSON returned %s", actual)
	}
}

func TestBufferRetainsHeadAndTail(t *testing.T) {
	const limit = 1000
	resetRegistry(t)
	global.matcher = &matcher{replacer: strings.NewReplacer()} // ignores the secrets of the environment
	var numbers strings.Builder
	for i := range limit {
		fmt.Fprintf(&numbers, "%d,", i)
	}
	stream := numbers.String()
	for _, size := range []int{0, 1, limit / 2, limit, limit + 1, len(stream)} {
		expected := stream[:size]
		if size > limit {
			expected = stream[:limit/2] + "\n…\n" + stream[size-limit/2:size]
		}
		for _, chunkSize := range []int{7, len(stream)} {
			buffer := Buffer{Limit: limit}
			for chunk := range slices.Chunk([]byte(stream[:size]), chunkSize) {
				_, _ = buffer.Write(chunk)
			}
			if buffer.Unmasked() != expected || buffer.Truncated() != (size > limit) {
				t.Errorf("%d bytes in chunks of %d: retained %q, expected %q", size, chunkSize, buffer.Unmasked(), expected)
			}
		}
	}
}
