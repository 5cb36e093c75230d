package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rs/zerolog"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// session is one run of a tool: its streams, and the flags that all verbs have.
type session struct {
	words          []string // the tool and, once known, the verb
	stdin          *os.File
	stdout, stderr screen
	log            zerolog.Logger

	flags                *pflag.FlagSet
	settings             *Settings
	format               string
	quiet, help, version bool
	// document is set if standard output is a document that an error would only spoil.
	document bool
	// formats are the verb's own.
	formats []string
}

func newSession(tool string) *session {
	s := &session{words: []string{tool}, stdin: os.Stdin, stdout: screen{os.Stdout}, stderr: screen{os.Stderr}}
	s.flags = newFlags()
	s.flags.StringVar(&s.format, "format", "", "Output as `json|text`; text by default only on a terminal.")
	s.flags.BoolVarP(&s.quiet, "quiet", "q", false, "No progress, and no log but errors.")
	s.settings = NewSettings(s.flags)
	s.flags.BoolVarP(&s.help, "help", "h", false, "Show this help.")
	s.flags.BoolVar(&s.version, "version", false, "Show the version.")
	return s
}

func (s *session) addFormats(names []string) {
	if s.formats = names; len(names) > 0 {
		s.flags.Lookup("format").Usage = "Output as `json|text|" + strings.Join(names, "|") + "`; text on a terminal, else json."
	}
}

// ownFormat reports whether the output is in one of the verb's own formats.
func (s *session) ownFormat() bool { return slices.Contains(s.formats, s.format) }

// checkFormat also knows the usual names of the forms of a document.
func (s *session) checkFormat() error {
	formats := append([]string{"json", "text"}, s.formats...)
	if s.document {
		formats = append(formats, "jsonl", "markdown", "md", "yaml")
	}
	if s.format == "" || slices.Contains(formats, s.format) {
		return nil
	}
	mistyped := s.format
	s.format = ""
	return verb.Errorf(verb.InvalidInput, "--format must be one of %s", strings.Join(formats, ", ")).
		WithHint(verb.Suggest(mistyped, formats))
}

func (s *session) documentFormat() string {
	switch {
	case s.format == "yaml":
		return s.format
	case s.wantsText():
		return "text"
	}
	return "json"
}

func (s *session) wantsText() bool {
	if s.format == "" {
		return s.stdout.terminal()
	}
	return !strings.HasPrefix(s.format, "json") && !s.ownFormat()
}

// refuse reports that the tool cannot start. A pipe gets the error too, so that it reaches the
// exit status of the last tool.
func (s *session) refuse(err error) Exit {
	refusal := verb.AsError(err)
	message := fmt.Sprintf("%s: %s\n", strings.Join(s.words, " "), page.Escape(refusal.Message))
	if refusal.Hint != "" {
		message += page.Escape(refusal.Hint) + "\n"
	} else if refusal.Code == verb.InvalidInput {
		message += fmt.Sprintf("See %s --help.\n", strings.Join(s.words, " "))
	}
	_, _ = io.WriteString(s.stderr.file, message)
	if !s.wantsText() && !s.document && !s.ownFormat() {
		s.print(string(verb.Encode(nil, refusal)) + "\n")
	}
	return ExitError
}

func (s *session) printVersion() Exit { return s.print(s.words[0] + " " + Version() + "\n") }

func (s *session) print(output string) Exit {
	_, err := io.WriteString(s.stdout.file, output)
	return s.written(err)
}

// written returns the exit status after a write to standard output.
func (s *session) written(err error) Exit {
	switch {
	case err == nil:
		return ExitOK
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	}
	fmt.Fprintf(s.stderr.file, "%s: %v\n", strings.Join(s.words, " "), err)
	return ExitError
}

// screen is an output stream that may be a terminal.
type screen struct{ file *os.File }

func (s screen) terminal() bool { return term.IsTerminal(int(s.file.Fd())) }

func (s screen) animated() bool {
	return s.terminal() && text.ANSICodesSupported && os.Getenv("TERM") != "dumb"
}

func (s screen) colour() bool { return s.animated() && os.Getenv("NO_COLOR") == "" }

func (s screen) width() int {
	if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
		return width
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return min(width, 1000)
	}
	return 80
}

func (s screen) page() *page.Page { return page.New(s.width(), s.colour()) }
