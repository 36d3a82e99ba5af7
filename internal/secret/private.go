package secret

import (
	"path"
	"slices"
	"strings"
)

// IsPrivateDotenvFile reports whether a slash-separated path names a dotenv file other than a template such as .env.example.
func IsPrivateDotenvFile(file string) bool {
	name := path.Base(file)
	return isDotenvName(name) && !templateName().MatchString(name)
}

// ListSecretNames returns the variables in a dotenv file's content that have a secret's name, or a value that Mask would hide.
func ListSecretNames(content string) (names []string) {
	for _, v := range parseDotenv(strings.TrimPrefix(content, "\ufeff")) {
		if isSecretName(v.name) || len(findDotenvSecrets(v.name, v.value)) > 0 {
			names = append(names, v.name)
		}
	}
	return slices.Compact(names)
}
