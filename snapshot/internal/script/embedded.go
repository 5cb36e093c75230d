package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

var (
	// alreadyThere and notThere match SQLite's messages about a definition that exists, and one that does not.
	alreadyThere = regexp.MustCompile(`^duplicate column name| already exists$`)
	notThere     = regexp.MustCompile(`(?:^|: )no such (?:table|column|index|view|trigger):`)
)

// embeddedFiles makes a file of each script of a program. One that only drops tables, or sets them aside,
// is how the program starts afresh, and says nothing of its schema.
func embeddedFiles(name string, scripts []string) []*file {
	files := []*file{{name: name, embedded: true}}
	for _, text := range scripts {
		f := &file{name: name, text: text, embedded: true}
		clears := f.has(setsAside) || f.has(dropsTable) && !f.has(altersTable)
		if f.has(statement.creates) || !clears {
			files = append(files, f)
		}
	}
	return files
}

func altersTable(s statement) bool { return s.is("alter") }

func renames(s statement) bool { return altersTable(s) && slices.Contains(s.words, "rename") }

// asideName matches the name that a table gets while it is rebuilt.
var asideName = regexp.MustCompile(`(?:^|_)(?:old|backup|bak|tmp|temp)(?:_|$)`)

func setsAside(s statement) bool {
	to := slices.Index(s.words, "to")
	return renames(s) && to > 0 && s.words[to-1] == "rename" && to+1 < len(s.words) && asideName.MatchString(s.words[to+1])
}

func dropsTable(s statement) bool { return s.is("drop", "table") }

// runEmbedded runs the definitions of one function or constant. Many programs keep, beside today's schema, the steps
// that bring an older database up to it. So what is already there is passed over, and a step that changes what is
// not there is too, or undone as a whole if it rebuilds a table. Functions need not stand in the order in which they are called, so one that
// needs a missing table first gets a second turn at the end.
func (b *builder) runEmbedded(f *file) error {
	if err := b.conn.Exec("SAVEPOINT embedded"); err != nil {
		return err
	}
	for _, s := range f.up().statements {
		if slices.Contains([]string{"begin", "commit", "end"}, s.words[0]) {
			continue
		}
		b.running.Store(&position{f, s.start})
		err := b.run(s)
		failure := sandbox.AsFailure(err)
		switch {
		case err == nil:
		case failure != nil && alreadyThere.MatchString(failure.Message):
			b.sawUpgrade = b.sawUpgrade || altersTable(s)
		case failure != nil && strings.Contains(failure.Message, "no such table:") && !slices.Contains(b.postponed, f):
			b.postponed = append(b.postponed, f)
			return b.undoEmbedded()
		case failure != nil && notThere.MatchString(failure.Message) && b.isForOlder(f, s):
			b.sawUpgrade = true
			b.notes.warn(statementSkipped,
				"%s was taken for part of an upgrade of older databases, which was not run: %s", f.place(s.start), failure.Message)
			if f.has(dropsTable) || f.has(renames) {
				return b.undoEmbedded()
			}
		default:
			if err := b.explain(f, s, err); err != nil {
				return err
			}
		}
	}
	return b.conn.Exec("RELEASE embedded")
}

func (b *builder) undoEmbedded() error {
	if err := b.conn.Exec("ROLLBACK TO embedded"); err != nil {
		return err
	}
	return b.conn.Exec("RELEASE embedded")
}

// isForOlder reports whether a statement that names something missing shows its script to be an upgrade. Without
// such a sign, the missing thing may be made by SQL that is put together at run time, and the schema is not known.
func (b *builder) isForOlder(f *file, s statement) bool {
	isUpgrade := b.sawUpgrade || f.has(setsAside) || altersTable(s) && !slices.Contains(s.words, "add")
	return isUpgrade && s.defines() || !f.has(statement.createsTable) && s.is("drop")
}
