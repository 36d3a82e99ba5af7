// Package templates contains the text files that are embedded in clp.
package templates

import "embed"

// Skills contains skills/<name>/SKILL.md for each skill that clp installs.
//
//go:embed skills
var Skills embed.FS
