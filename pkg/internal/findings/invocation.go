package findings

import (
	"regexp"
	"strings"
)

// Launcher is the program through which the user runs thresh.
type Launcher string

// The launchers. The zero value is the thresh binary.
const (
	CLI        Launcher = ""
	Mage       Launcher = "mage"
	GoToolMage Launcher = "go tool mage"
	Make       Launcher = "make"
)

// Invocation is how the user ran thresh. It formats POSIX shell commands that work in the same working directory.
type Invocation struct {
	Launcher Launcher
	// Cwd, Config and Out are as the user typed them, and empty when not given.
	Cwd, Config, Out string
}

type flag struct{ name, value string }

// FormatRecheck returns the command that evaluates one mutant without the cache.
func (in Invocation) FormatRecheck(id string) string {
	return in.formatCommand("mutate", "", flag{"id", id})
}

// FormatAccept returns the command that records one mutant as a known survivor.
func (in Invocation) FormatAccept(id string) string {
	if in.usesMage() {
		return in.formatCommand("accept", "", flag{"id", id})
	}
	return in.formatCommand("accept", id)
}

// FormatMutate returns the command that evaluates a file or directory, or only some of its lines.
func (in Invocation) FormatMutate(path, lines string) string {
	if in.usesMage() {
		return in.formatCommand("mutate", "", flag{"paths", path}, flag{"lines", lines})
	}
	return in.formatCommand("mutate", path, flag{"lines", lines})
}

// FormatGoTest returns the command that runs the matching tests of the package in dir, from the project's root.
func FormatGoTest(dir, pattern string) string {
	if dir != "." {
		dir = "./" + dir
	}
	return "go test " + quoteShellWord(dir) + " -run " + quoteShellWord(pattern)
}

func (in Invocation) usesMage() bool { return in.Launcher == Mage || in.Launcher == GoToolMage }

func (in Invocation) formatCommand(name, operand string, flags ...flag) string {
	arguments := in.formatArguments(operand, flags)
	switch {
	case in.Launcher == Make:
		// Make expands "$" once more before the shell sees the arguments.
		return "make " + formatTargetName(name, "-") + " ARGS=" + quoteShellWord(strings.ReplaceAll(arguments, "$", "$$"))
	case in.usesMage():
		return string(in.Launcher) + " " + formatTargetName(name, ":") + " " + arguments
	}
	return "thresh " + name + " " + arguments
}

func (in Invocation) formatArguments(operand string, flags []flag) string {
	var words []string
	if strings.HasPrefix(operand, "-") {
		operand = "./" + operand
	}
	if operand != "" {
		words = append(words, quoteShellWord(operand))
	}
	for _, f := range append(flags, flag{"cwd", in.Cwd}, flag{"config", in.Config}, flag{"out", in.Out}) {
		switch {
		case f.value == "":
		case in.usesMage():
			words = append(words, "-"+f.name+"="+quoteShellWord(f.value))
		default:
			words = append(words, "--"+f.name, quoteShellWord(f.value))
		}
	}
	return strings.Join(words, " ")
}

// formatTargetName returns a command's name under Mage or Make.
func formatTargetName(name, separator string) string {
	if name == "mutate" {
		return name
	}
	return "mutation" + separator + name
}

var safeShellWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func quoteShellWord(word string) string {
	if safeShellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
