package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"clp/internal/agent"
)

// A settingsEntry is a value that clp manages in a client's settings.
type settingsEntry interface {
	addTo(*document) error
	removeFrom(*document)
}

// buildSettingsFile returns the client's hooks file, with entries for the hooks and extraEntries.
func (s clientSetup) buildSettingsFile(extraEntries ...settingsEntry) managedFile {
	var entries []settingsEntry
	for _, hook := range s.client.Hooks() {
		entries = append(entries, hookEntry{hook})
	}
	entries = append(entries, extraEntries...)
	return managedFile{
		path: s.client.HooksFile,
		add: func(content string) (string, error) {
			d, err := s.parseSettings(content)
			if err != nil {
				return "", err
			}
			for _, entry := range entries {
				if err := entry.addTo(d); err != nil {
					return "", err
				}
			}
			return d.String(), nil
		},
		remove: func(content string) (string, error) {
			d, err := s.parseSettings(content)
			if err != nil || d.isEmpty() {
				return content, err
			}
			for _, entry := range entries {
				entry.removeFrom(d)
			}
			if d.isEmpty() {
				return "", nil
			}
			return d.String(), nil
		},
	}
}

func (s clientSetup) parseSettings(content string) (*document, error) {
	return parseDocument(s.client.HooksFile, content, s.allowsComments)
}

type hookEntry struct{ agent.Hook }

// addTo preserves a working declaration of the hook, and replaces a defective one.
func (h hookEntry) addTo(d *document) error {
	if h.findDefect(d) == "" {
		return nil
	}
	h.removeFrom(d)
	return d.appendElement(h.Group, "hooks", h.Event)
}

func (h hookEntry) removeFrom(d *document) {
	isEmptied := removeElements(d.findValue("hooks", h.Event), func(group *hujson.Value) bool {
		return removeElements(findMember(group, "hooks"), func(v *hujson.Value) bool {
			var command string
			// A compound command may contain the user's own commands, so it is retained.
			return decodeValue(findMember(v, "command"), &command) && h.MatchesCommand(command) && !strings.ContainsAny(command, ";&|\n")
		})
	})
	if isEmptied {
		d.removeValue("hooks", h.Event)
	}
}

// findDefect returns the reason that d would not run the hook correctly, or "".
func (h hookEntry) findDefect(d *document) string {
	var groups []struct {
		Matcher string
		Hooks   []struct {
			agent.Handler
			Async bool
		}
	}
	// A value of another type belongs to another tool's hook, and is skipped.
	decodeValue(d.findValue("hooks", h.Event), &groups)
	expected := h.Group.Handlers[0]
	defect := "is not among the " + h.Event + " hooks"
	for _, group := range groups {
		for _, handler := range group.Hooks {
			switch {
			case !h.MatchesCommand(handler.Command):
			case h.IsShadowed(handler.Command):
				defect = "is declared as " + handler.Command + ", which PowerShell resolves to Clear-ItemProperty"
			case handler.Type != expected.Type || handler.Async:
				defect = "is not a synchronous hook of type command"
			case handler.Timeout < expected.Timeout:
				defect = fmt.Sprintf("needs a timeout of %.0f, not %.0f: the client allows the event when a hook times out", expected.Timeout, handler.Timeout)
			case !matchesAllTools(group.Matcher, h.Group.Matcher):
				defect = "does not match all of " + h.Group.Matcher
			default:
				return ""
			}
		}
	}
	return defect
}

// matchesAllTools reports whether the regular expression matcher matches each "|"-separated name in tools.
func matchesAllTools(matcher, tools string) bool {
	if matcher == "" || matcher == "*" || tools == "" {
		return true
	}
	pattern, err := regexp.Compile("^(?:" + matcher + ")$")
	return err == nil && !slices.ContainsFunc(strings.Split(tools, "|"), func(tool string) bool { return !pattern.MatchString(tool) })
}

// A listEntry is the strings values in the array at the path keys.
type listEntry struct{ keys, values []string }

func (l listEntry) addTo(d *document) error {
	var present []string
	decodeValue(d.findValue(l.keys...), &present)
	for _, value := range l.values {
		if !slices.Contains(present, value) {
			if err := d.appendElement(value, l.keys...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l listEntry) removeFrom(d *document) {
	isEmptied := removeElements(d.findValue(l.keys...), func(v *hujson.Value) bool {
		var value string
		return decodeValue(v, &value) && slices.Contains(l.values, value)
	})
	if isEmptied {
		d.removeValue(l.keys...)
	}
}

// A defaultEntry sets value at the path keys unless the user has set one.
type defaultEntry struct {
	keys  []string
	value string
}

func (e defaultEntry) addTo(d *document) error {
	_, err := d.ensureValue(e.value, e.keys...)
	return err
}

func (e defaultEntry) removeFrom(d *document) {
	var value string
	if decodeValue(d.findValue(e.keys...), &value) && value == e.value {
		d.removeValue(e.keys...)
	}
}
