package cli

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/pflag"
)

const (
	helpWidth  = 80
	flagColumn = 30
	exitHelp   = "Exit status is the worst of all replies: 2 error, 1 fail, 3 inconclusive, 0."
	streamHelp = "Unless flags complete the request, JSON objects are read from standard input and each gets " +
		"one reply, in order. A reply from another tool serves as a request. Flags override the input; " +
		"a final - reads it in any case."
)

func (t Tool[S]) usage() string {
	var verbs strings.Builder
	for _, v := range t.Verbs {
		verbs.WriteString(entry(v.help().Name, v.help().Summary, 12))
	}
	return sections(
		paragraph(t.Name+": "+t.Summary),
		fmt.Sprintf("Usage:\n  %[1]s VERB [flags] [-]\n  %[1]s VERB --help\n  %[1]s --version\n", t.Name),
		paragraph(t.About), "Verbs:\n"+verbs.String(), paragraph(streamHelp), paragraph(exitHelp), examples(t.Examples))
}

func (v Verb[S, Request, Reply]) usage(s *session, own *pflag.FlagSet) string {
	name, input := strings.Join(s.words, " "), streamHelp
	if v.NoInput {
		input = "Standard input is read only if the last argument is -."
	}
	return sections(
		paragraph(name+": "+v.Summary), "Usage:\n  "+name+" [flags] [-]\n", paragraph(v.About), paragraph(input),
		"Arguments (in JSON, with _ for -):\n"+flagHelp(own), "Settings:\n"+flagHelp(s.flags),
		paragraph(exitHelp), examples(v.Examples))
}

// flagHelp keeps its second column narrow, which pflag's own layout does not after one long flag.
func flagHelp(flags *pflag.FlagSet) string {
	var lines strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" && f.DefValue != "[]" {
			usage += " Default: " + f.DefValue + "."
		}
		lines.WriteString(entry(name, usage, flagColumn))
	})
	return lines.String()
}

func entry(name, description string, column int) string {
	margin := "\n" + strings.Repeat(" ", column)
	head := fmt.Sprintf("  %-*s", column-2, name)
	if len(name)+4 > column {
		head = "  " + name + margin
	}
	return head + strings.Join(wrapped(description, helpWidth-column), margin) + "\n"
}

func wrapped(prose string, width int) []string {
	lines := strings.Split(text.WrapSoft(prose, width), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

func paragraph(prose string) string {
	if prose == "" {
		return ""
	}
	return strings.Join(wrapped(prose, helpWidth), "\n") + "\n"
}

func examples(commands []string) string {
	return "Examples:\n  " + strings.ReplaceAll(strings.Join(commands, "\n\n"), "\n", "\n  ") + "\n"
}

func sections(parts ...string) string {
	return strings.NewReplacer("\n\n\n", "\n\n", "\n  \n", "\n\n").Replace(strings.Join(parts, "\n"))
}
