package install

import (
	"io/fs"
	"path"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
	"clp/templates"
)

// generatedMarker is in every file that clp owns wholly.
const generatedMarker = "Written by clp init. Delete this line to keep your own edits."

// newGeneratedFile returns a file that clp replaces and removes only while it contains generatedMarker.
func newGeneratedFile(name, content string) managedFile {
	return managedFile{
		path: name,
		add: func(existing string) (string, error) {
			switch {
			case text.Equivalent(existing, content):
				return existing, nil
			case existing != "" && !strings.Contains(existing, generatedMarker):
				return "", errUserOwned
			}
			return content, nil
		},
		remove: func(existing string) (string, error) {
			if strings.Contains(existing, generatedMarker) {
				return "", nil
			}
			return existing, nil
		},
	}
}

type skill struct{ name, content string }

func loadSkills() []skill {
	var loaded []skill
	paths, _ := fs.Glob(templates.Skills, "skills/*/SKILL.md")
	for _, skillPath := range paths {
		loaded = append(loaded, loadSkill(path.Base(path.Dir(skillPath))))
	}
	return loaded
}

func loadSkill(name string) skill {
	content, _ := templates.Skills.ReadFile("skills/" + name + "/SKILL.md")
	return skill{name, string(content) + "\n<!-- " + generatedMarker + " -->\n"}
}

func (s skill) joinPath(dir string) string { return path.Join(dir, s.name, "SKILL.md") }

// summary returns the first sentence of the skill's description.
func (s skill) summary() string {
	_, description, _ := strings.Cut(s.content, "\ndescription: ")
	sentence, _, _ := strings.Cut(description, ".")
	return sentence
}

func listSkillFiles(dir string) []managedFile {
	var managedFiles []managedFile
	for _, skill := range loadSkills() {
		managedFiles = append(managedFiles, newGeneratedFile(skill.joinPath(dir), skill.content))
	}
	return managedFiles
}

const blockStart, blockEnd = "<!-- clp:start -->", "<!-- clp:end -->"

// buildAgentsFile returns AGENTS.md, in which clp owns the text from blockStart to blockEnd.
func (p Project) buildAgentsFile() managedFile {
	const name = "AGENTS.md"
	block := blockStart + "\n" + strings.NewReplacer("<root>", path.Clean(p.Root), "'", "`").Replace(`## Contract Loop Development

Work here is agreed, verified and merged through 'clp'. Its skills are in '.agents/skills'; start new work with align.

- Build only what an approved contract in '<root>/changes/' asks for, test first, with the terms of '<root>/glossary.md'.
- You are done when 'clp verify' ends in 'VERIFY: PASS'. If the contract cannot be met, say why with 'clp task block'.
- Never edit '<root>/specs/', the glossary, the intent, 'clp.yaml', an approved contract or clp's JSON records.
- Only a person approves, waives, records a verdict or raises autonomy. Give them the command.
- In PowerShell write 'clp.exe': there 'clp' is an alias of 'Clear-ItemProperty'.
`) + blockEnd + "\n"
	return managedFile{
		path: name,
		add: func(content string) (string, error) {
			before, after, found, err := cutBlock(name, content)
			newline := detectNewline(content)
			if !found && content != "" {
				before += newline
			}
			return before + strings.ReplaceAll(block, "\n", newline) + after, err
		},
		remove: func(content string) (string, error) {
			before, after, found, err := cutBlock(name, content)
			if found && after == "" {
				before = strings.TrimSuffix(before, detectNewline(content))
			}
			return before + after, err
		},
	}
}

func cutBlock(file, content string) (before, after string, found bool, err error) {
	before, rest, found := strings.Cut(content, blockStart)
	_, after, hasEnd := strings.Cut(rest, blockEnd)
	if found && !hasEnd {
		return "", "", false, finding.New("install-block", "clp's block has no end marker").
			At(file, 1+strings.Count(before, "\n")).WithFix("put %s after it, or delete this line", blockEnd).Invalid()
	}
	return before, strings.TrimPrefix(after, detectNewline(content)), found, nil
}

func detectNewline(content string) string {
	if strings.Contains(content, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
