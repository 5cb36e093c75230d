package script

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A file is a script, or one migration of a folder.
type file struct {
	// name is the one that messages show.
	name  string
	text  string
	marks *marks
	// tools are those that may be the one to run it. There is none for a script by itself.
	tools []*tool
	// versioned is set for a migration, which is never to be edited, as opposed to a script that describes today's schema.
	versioned bool
	// program is set if it is not SQL, and so has no text. mayChangeSchema is set unless that does no harm.
	program, mayChangeSchema bool
	// upgrade is set for a migration that only runs on a database of an earlier version, and so not on a new one.
	upgrade bool
	// embedded is set for the definitions in one function or constant of a program.
	embedded bool
	// ownTransactions is set if a file beside it tells its tool not to begin a transaction.
	ownTransactions bool
	// split is nil until the statements are needed.
	split *sections
}

// transaction reports whether the file's tool runs it in a transaction. It is nil if that is not known.
func (f *file) transaction() *bool {
	if f.up().noTransaction || f.ownTransactions {
		return off
	}
	if f.up().marked {
		return on
	}
	return agreed(f.tools, func(t *tool) *bool { return t.transaction })
}

// file reads a file of SQL, with the marks that it shows.
func (r *reader) file(e entry) (*file, error) {
	text, err := r.text(e)
	if err != nil {
		return nil, err
	}
	f := &file{name: e.name, text: text, marks: marksOf(text)}
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, f.errorf(i, "the text holds a NUL character").WithHint("Save the file as UTF-8.")
	}
	return f, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// text reads a file once, as UTF-8 with LF line ends, whichever system saved it.
func (r *reader) text(e entry) (string, error) {
	if text, known := r.texts[e.path]; known {
		return text, nil
	}
	opened, err := os.Open(e.path)
	if err != nil {
		return "", unreadable(e.name)
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return "", unreadable(e.name)
	}
	if info.Size() > r.bytesLeft {
		return "", verb.Errorf(Invalid, "%q takes the schema past the limit of %d MiB", e.name, maxBytes>>20).
			WithHint("Load it into a database file with the sqlite3 shell, and give that.")
	}
	r.bytesLeft -= info.Size()
	text, err := io.ReadAll(decoded(io.LimitReader(opened, info.Size())))
	if err != nil {
		return "", unreadable(e.name)
	}
	r.texts[e.path] = lineEnds.Replace(string(text))
	return r.texts[e.path], nil
}

func unreadable(name string) error {
	return verb.Errorf(source.PathNotAllowed, "%q cannot be opened for reading", name).
		WithHint("Check its permissions and those of its folders.")
}

// place names the line of a position in the file.
func (f *file) place(position int) string {
	return fmt.Sprintf("%q line %d", f.name, 1+strings.Count(f.text[:position], "\n"))
}

func (f *file) errorf(position int, format string, args ...any) *verb.Error {
	return verb.Errorf(Invalid, "%s: %s", f.place(position), fmt.Sprintf(format, args...))
}
