package guard

import (
	"slices"
	"strings"
)

// A commandLine is a program's arguments, split as by getopt.
type commandLine struct {
	// options maps "-i" or "--in-place" to its value, if it has one.
	options  map[string]string
	operands []string
}

// parseOptions splits args into options and operands. valueOptions is a space-separated list of the options that take a value.
func parseOptions(args []string, valueOptions string) commandLine {
	line := commandLine{options: map[string]string{}}
	for len(args) > 0 {
		var isTerminated bool
		args, isTerminated = line.consumeOptions(args, valueOptions)
		if isTerminated {
			line.operands = append(line.operands, args...)
			break
		}
		if len(args) > 0 {
			line.operands, args = append(line.operands, args[0]), args[1:]
		}
	}
	return line
}

// parseLeadingOptions parses the args of a program whose options end at the first operand.
func parseLeadingOptions(args []string, valueOptions string) commandLine {
	line := commandLine{options: map[string]string{}}
	line.operands, _ = line.consumeOptions(args, valueOptions)
	return line
}

// consumeOptions reads args up to the next operand, or through "--", in which case isTerminated is set.
func (c commandLine) consumeOptions(args []string, valueOptions string) (rest []string, isTerminated bool) {
	takesValue := func(name string) bool { return slices.Contains(strings.Fields(valueOptions), name) }
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			return args, true
		}
		name, value, hasInlineValue := strings.Cut(arg, "=")
		for i := 1; arg[1] != '-' && i < len(arg); i++ {
			name, value, hasInlineValue = "-"+arg[i:i+1], "", false
			c.options[name] = ""
			if takesValue(name) {
				value, hasInlineValue = arg[i+1:], i+1 < len(arg)
				break
			}
		}
		if !hasInlineValue && takesValue(name) && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		c.options[name] = value
	}
	return args, false
}

func (c commandLine) lookupOption(names ...string) (value string, found bool) {
	for _, name := range names {
		if value, found := c.options[name]; found {
			return value, true
		}
	}
	return "", false
}

func (c commandLine) hasOption(names ...string) bool {
	_, found := c.lookupOption(names...)
	return found
}

// skipOperands returns the operands after the first count.
func (c commandLine) skipOperands(count int) []string {
	return c.operands[min(count, len(c.operands)):]
}
