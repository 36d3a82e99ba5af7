package parts

import (
	"errors"
	"path"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/loop/taskprompt"
	"clp/internal/retro"
)

// MeasureContext counts the bytes that a project gives an agent to read, whatever the change.
func MeasureContext(source files.Source, layout changes.Layout) (r retro.ContextSize, err error) {
	prompt, err := taskprompt.Read(source, layout.Root)
	if err != nil {
		return r, err
	}
	// Files with the same content count once: they are links, or copies for different clients.
	sumSizes := func(names ...string) (total int) {
		visited := map[string]bool{}
		for _, name := range names {
			content, readErr := source.Read(name)
			err = errors.Join(err, readErr)
			if !visited[string(content)] {
				total, visited[string(content)] = total+len(content), true
			}
		}
		return total
	}
	r.Prompt = prompt.Size()
	rules, _ := files.Walk(source, ".claude/rules") // a directory that cannot be listed is not read by the agent either
	r.Instructions = sumSizes(append(rules, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")...)
	var skills []string
	for _, dir := range []string{".agents/skills", ".claude/skills"} {
		entries, _ := source.List(dir)
		for _, entry := range entries {
			if entry.Dir {
				skills = append(skills, path.Join(dir, entry.Name, "SKILL.md"))
			}
		}
	}
	r.Skills, r.Intent, r.Glossary = sumSizes(skills...), sumSizes(layout.IntentFile()), sumSizes(layout.GlossaryFile())
	r.Total = r.Prompt + r.Instructions + r.Skills + r.Intent + r.Glossary
	return r, err
}
