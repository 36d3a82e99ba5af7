package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/text"
)

// minSecretLength is the length below which a value occurs in ordinary text by chance.
const minSecretLength = 6

var (
	secretName = text.Pattern(`SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|CONNECTION_?STRING|(TOKEN|(API|ACCESS|PRIVATE)KEY)(_|$)|` +
		`(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|SALT|JWT|DSN)(_|$)|_PWD$`)
	// metadataName matches a variable that describes or locates a secret, or contains a key that is public.
	metadataName = text.Pattern(`_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|BACKEND|STORE|HELPER|HEADER_NAME|PREFIX|HOST|DOMAIN|URL|URI|ENDPOINT)$|` +
		`(PUBLIC|PUBLISHABLE|CACHE|CONFIG|PROJECT)_KEY`)
	urlPassword  = text.Pattern(`://[^\s/:@]*:([^\s/]+)@`)
	urlUserToken = text.Pattern(`://([^\s/:@]{20,})(?::[^\s/]*)?@`)
	urlParameter = text.Pattern(`[?&;]([\w-]+)=([^\s&;#]+)`)
	// plainValue matches words, numbers, versions, addresses, relative paths, references to variables, and URLs with nothing secret after the host.
	plainValue = text.Pattern(`^(\pL{1,15}([ ,]+\pL{1,15})*|v?\d{1,10}([.:]\d+)*|localhost:\d+|(\.\.?|~)/.*|\$\{\w+\}|` +
		`[a-z][a-z0-9+:]*://[\w.-]*(:\d+)?(/[a-z_.-]{0,15}\d?)*)$`)
	randomToken = text.Pattern(`[^\s_./:-]{8,}`)
)

// defaultValues are the settings and well-known passwords that secret-named variables commonly have.
var defaultValues = []string{
	"secret", "password", "changeme", "example", "default", "postgres", "postgresql", "mariadb", "mongodb", "rabbitmq", "docker", "localhost",
	"development", "production", "staging", "testing", "enabled", "disabled", "required", "optional", "undefined", "placeholder", "bearer",
}

func isSecretName(name string) bool {
	name = strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
	return secretName().MatchString(name) && !metadataName().MatchString(name)
}

// findSecrets returns the secrets in the value of the variable name.
func findSecrets(name, value string) []string {
	var candidates []string
	value = strings.TrimSpace(value)
	if isSecretName(name) {
		candidates = append(splitValue(value), strings.TrimPrefix(strings.TrimPrefix(value, "Bearer "), "Basic "))
	}
	if strings.Contains(value, "://") {
		candidates = append(candidates, findURLSecrets(value)...)
	}
	return slices.DeleteFunc(candidates, func(candidate string) bool { return isOrdinary(name, candidate) })
}

func findURLSecrets(value string) (secrets []string) {
	matches := slices.Concat(urlPassword().FindAllStringSubmatch(value, -1), urlUserToken().FindAllStringSubmatch(value, -1))
	for _, parameter := range urlParameter().FindAllStringSubmatch(value, -1) {
		if isSecretName(parameter[1]) {
			matches = append(matches, parameter[1:])
		}
	}
	for _, match := range matches {
		decoded, _ := url.PathUnescape(match[1]) // "" for an invalid escape
		secrets = append(secrets, match[1], decoded)
	}
	return secrets
}

// findDotenvSecrets is findSecrets for a dotenv file, where any value that is not a plain setting is a secret.
func findDotenvSecrets(name, value string) []string {
	const minUnstructuredLength = 12
	secrets := findSecrets(name, value)
	isRandom := strings.ContainsAny(randomToken().FindString(value), "0123456789!#$%&*+=?@^")
	if isOrdinary(name, value) || plainValue().MatchString(value) || len(value) < minUnstructuredLength && !isRandom {
		return secrets
	}
	return append(secrets, splitValue(value)...)
}

// splitValue returns value and its long lines, since output is indented and truncated by line.
func splitValue(value string) []string {
	const minLineLength = 16
	parts := []string{value}
	for line := range strings.Lines(strings.ReplaceAll(value, `\n`, "\n")) {
		line = strings.TrimSpace(line)
		if len(line) >= minLineLength && !strings.HasPrefix(line, "-----") {
			parts = append(parts, line)
		}
	}
	return parts
}

// isOrdinary reports whether masking value would hide normal text, whatever its variable is called.
func isOrdinary(name, value string) bool {
	const minNumberLength = 8
	lowerCase := strings.ToLower(value)
	if len(value) < minSecretLength || len(value) < minNumberLength && strings.Trim(value, "0123456789.") == "" ||
		slices.Contains(defaultValues, lowerCase) || strings.Contains(strings.ToLower(name), lowerCase) {
		return true
	}
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value) // a base64 value may start with a slash too
	return err == nil
}
