package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// answer writes the nth reply. It returns the exit status that the reply leads to, and the one
// that writing it does.
func (st *stream[S, Request, Reply]) answer(j *job[Request, Reply], n int) (status, written Exit) {
	s := st.session
	switch {
	case s.document && errors.Is(j.err, syscall.EPIPE):
		return ExitError, exitClosedPipe
	case (s.document || st.Whole) && j.err != nil:
		return s.refuse(j.err), ExitOK
	case s.document:
		return ExitOK, ExitOK
	case j.err != nil:
		status = ExitError
	case st.Exit != nil:
		status = st.Exit(j.reply)
	}
	if st.replied = true; st.Tally != nil {
		st.Tally.Add(j.reply, j.err)
	}
	st.meter.answered(func() {
		if s.ownFormat() {
			status, written = st.document(j, status)
			return
		}
		if s.wantsText() {
			written = s.print(st.text(j, n, status))
			return
		}
		lines := st.json(j)
		if bytes.HasPrefix(lines, []byte(`{"ok":false`)) {
			status = ExitError
		}
		written = s.print(string(lines))
	})
	return status, written
}

// document writes a reply in one of the verb's own formats.
func (st *stream[S, Request, Reply]) document(j *job[Request, Reply], status Exit) (_, written Exit) {
	text, err := "", j.err
	if err == nil {
		text, err = st.Formats[st.session.format](j.request, j.reply)
	}
	if err != nil {
		return st.session.refuse(err), ExitOK
	}
	st.session.logWarnings(j.reply)
	return status, st.session.print(text)
}

func (st *stream[S, Request, Reply]) json(j *job[Request, Reply]) []byte {
	if j.raw != nil {
		return append(compact(j.raw), '\n')
	}
	if j.err != nil || st.Lines == nil {
		return withID(verb.Encode(j.reply, j.err), j.id)
	}
	var lines []byte
	for _, object := range st.Lines(j.reply) {
		line, err := verb.Marshal(object)
		if err != nil {
			return withID(verb.Encode(nil, err), j.id)
		}
		lines = append(lines, withID(line, j.id)...)
	}
	st.session.logWarnings(j.reply)
	return lines
}

// logWarnings is for output that has no place for them.
func (s *session) logWarnings(reply any) {
	for _, w := range notesOf(reply).Warnings {
		s.log.Warn().Str("code", w.Code).Msg(page.Escape(w.Message))
	}
}

// withID ends a line that holds an object with at least one member.
func withID(object []byte, id json.RawMessage) []byte {
	if id == nil {
		return append(object, '\n')
	}
	return slices.Concat(object[:len(object)-1], []byte(`,"id":`), compact(id), []byte("}\n"))
}

func compact(valid []byte) []byte {
	var line bytes.Buffer
	_ = json.Compact(&line, valid) // It fails only on invalid JSON.
	return line.Bytes()
}

func notesOf(reply any) verb.Notes {
	var notes verb.Notes
	if f := reflect.ValueOf(reply).FieldByName("Notes"); f.IsValid() {
		notes, _ = f.Interface().(verb.Notes)
	}
	return notes
}

func (st *stream[S, Request, Reply]) text(j *job[Request, Reply], n int, status Exit) string {
	s := st.session
	p := s.stdout.page()
	if j.id != nil {
		var id string
		if json.Unmarshal(j.id, &id) != nil {
			id = string(compact(j.id))
		}
		p.Section("[%s]", id)
	} else if n > 1 {
		p.Section("[request %d]", n)
	}
	if j.err != nil {
		refusal := verb.AsError(j.err)
		p.Lead(page.Bad, "ERROR", "%s: %s\n%s", refusal.Code, refusal.Message, refusal.Hint)
	} else {
		st.Text(p, j.request, j.reply)
		notes := notesOf(j.reply)
		p.Warnings(notes.Warnings)
		if notes.Next != "" {
			p.Gap()
			p.Lead(page.Faint, "Next", "%s", notes.Next)
		}
	}
	output := p.String()
	if (status == ExitFail || status == ExitInconclusive) && !st.Whole {
		command := commandLine(s.command(st.input.arguments, j.request), runtime.GOOS)
		if strings.Count(command, "\n") < maxCommandLines && len(command) <= maxCommandBytes {
			p.Section("Reproduce")
			// The command bypasses the page, which would indent the lines of a quoted query.
			output = p.String() + "  " + command + "\n"
		}
	}
	if n > 1 {
		output = "\n" + output
	}
	return output
}

type summary interface {
	Text(*page.Page)
	fmt.Stringer
}

// summarise keeps a stream of JSON at one line a request by using standard error.
func (s *session) summarise(tally summary) Exit {
	switch {
	case s.wantsText():
		p := s.stdout.page()
		tally.Text(p)
		return s.print("\n" + p.String())
	case s.stderr.terminal() && s.chatty():
		p := s.stderr.page()
		tally.Text(p)
		_, _ = io.WriteString(s.stderr.file, p.String())
	default:
		s.log.Info().Interface("summary", tally).Msg(tally.String())
	}
	return ExitOK
}
