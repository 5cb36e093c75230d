package project

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// LiteralKind says what the SQL in a string is.
type LiteralKind int

// The kinds of SQL in a string.
const (
	// StatementSQL is a whole query or write.
	StatementSQL LiteralKind = iota
	// RunTimeSQL is a start or a template, from which the program makes a statement when it runs.
	RunTimeSQL
	// PieceSQL is such a piece that does not start a statement, as a condition does not.
	PieceSQL
	// DefinitionSQL creates, alters or drops something.
	DefinitionSQL
)

// Literal is a string of a program that holds SQL.
type Literal struct {
	// Name is that of the function or constant that holds it.
	Name string
	Line int
	SQL  string
	Kind LiteralKind
	// MayBeProse is set if it is a statement only in case it compiles, as with "select name from list".
	MayBeProse bool
	// MayBeTemplate is set if it is put together at run time unless it compiles.
	MayBeTemplate bool
	// ByName is set if its caller reads the result's columns by their names.
	ByName bool
	// Pieces holds those that its function has, if they may be added to it.
	Pieces string
	// Calls holds, for each call that is seen to take it, the source of the values that go with it, in order.
	Calls [][]string
}

// SourceReader finds the SQL in programs.
type SourceReader interface {
	// Reads reports whether a file is in one of its languages.
	Reads(file string) bool
	// Literals returns the SQL in a file. Others gives, by name, the programs that may hold its constants:
	// for Go the other files of its folder, and else all that are among the queries.
	Literals(file, text string, others func() map[string]string) ([]Literal, error)
}

// IsSource reports whether a file is a program that can be read.
func (t Tree) IsSource(file string) bool { return t.Sources != nil && t.Sources.Reads(file) }

// testFile matches the paths of tests and of bundles, whose SQL is not the application's own.
var testFile = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__|androidTest|\w+Test|dist|target|venv|site-packages)/|` +
	`(?:^|/)(?:test_[^/]*|conftest)\.py$|(?:_test|\.test|\.spec|\.min|\.d|Test)\.\w+$`)

// IsOwnSource is [Tree.IsSource] for the files that are taken from a folder. The name starts there.
func (t Tree) IsOwnSource(name string) bool { return t.IsSource(name) && !testFile.MatchString(name) }

// Literals returns the SQL in a program that has been fetched.
func (t Tree) Literals(file string) ([]Literal, error) {
	text, err := t.Read(file)
	if err != nil {
		return nil, err
	}
	key := [2]string{file, text}
	if known, found := t.Known.Load(key); found {
		return known.([]Literal), nil
	}
	alone := true
	literals, err := t.Sources.Literals(file, text, func() map[string]string {
		alone = false
		if path.Ext(file) == ".go" || t.programs == nil {
			return t.beside(file)
		}
		return t.programs()
	})
	if alone && err == nil {
		t.Known.Store(key, literals)
	}
	return literals, err
}

// beside reads the other programs in a file's folder that have its ending.
func (t Tree) beside(file string) map[string]string {
	entries, _ := os.ReadDir(t.Path(path.Dir(file))) // Without them, the constants are unknown.
	var files []string
	for _, e := range entries {
		name := path.Join(path.Dir(file), e.Name())
		if name != file && path.Ext(name) == path.Ext(file) && !testFile.MatchString(e.Name()) {
			files = append(files, name)
		}
	}
	return t.readPrograms(files)
}

// readPrograms returns the text of those files that are programs and can be read.
func (t Tree) readPrograms(files []string) map[string]string {
	texts := map[string]string{}
	for _, file := range files {
		if !t.IsSource(file) {
			continue
		}
		if text, err := t.Read(file); err == nil {
			texts[file] = text
		}
	}
	return texts
}

// FetchSources puts files on disk, with those that may hold their constants.
func (t Tree) FetchSources(ctx context.Context, files []string) error {
	if t.Fetch == nil || len(files) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file] = true
		if path.Ext(file) == ".go" {
			wanted[path.Dir(file)+"/"] = true
		}
	}
	return t.Fetch(ctx, func(file string) bool { return wanted[file] || path.Ext(file) == ".go" && wanted[path.Dir(file)+"/"] }, ".")
}

// The reasons for which SQL in a program is not compared.
const (
	runTimeReason    = "it is put together at run time"
	MigrationReason  = "it is a step of a migration in a program"
	AsideReason      = "it needs definitions that the program makes, and that the schema lacks"
	definitionReason = "it defines the schema in a program; to read that, add the file with --database-path"
)

var (
	alteration = regexp.MustCompile(`(?i)\balter\s+table\b`)
	// stepName matches the path or the holder of what may be a step of a migration.
	stepName = regexp.MustCompile(`(?i)migrat|upgrade|\d_?to_?v?\d|^m\d+_`)
	// loss matches definitions that can lose or change what a database holds.
	loss        = regexp.MustCompile(`(?i)\bdrop\s+(?:table|column)\s|\balter\s+table\s+\S+\s+(?:drop|rename)\s|;\s*(?:update|delete)\s`)
	triggerBody = regexp.MustCompile(`(?is)\bcreate\s+trigger\b.*?;\s*end\b`)
)

// statementsOf turns a program's strings into statements.
func statementsOf(file string, literals []Literal) []Statement {
	defines, alters := map[string]bool{}, map[string]bool{}
	for _, l := range literals {
		defines[l.Name] = defines[l.Name] || l.Kind == DefinitionSQL
		alters[l.Name] = alters[l.Name] || l.Kind == DefinitionSQL && alteration.MatchString(l.SQL)
	}
	delete(alters, strings.TrimSuffix(path.Base(file), path.Ext(file))) // It holds all that no function does.
	statements := make([]Statement, len(literals))
	for i, l := range literals {
		s := Statement{
			File: file, Name: l.Name, Line: l.Line, SQLLine: l.Line, SQL: l.SQL, Block: true, InProgram: true, MayBeProse: l.MayBeProse,
		}
		s.MayBeStep = stepName.MatchString(file) || stepName.MatchString(l.Name)
		switch {
		case l.Kind == RunTimeSQL, l.Kind == PieceSQL:
			s.Unchecked, s.IsPiece = runTimeReason, l.Kind == PieceSQL
		case l.Kind == DefinitionSQL:
			s.Unchecked = definitionReason
		case alters[l.Name] && !l.MayBeProse:
			s.Unchecked = MigrationReason
		default:
			switch {
			case l.MayBeTemplate:
				s.Excuse = runTimeReason
			case defines[l.Name]:
				s.Excuse = AsideReason
			}
			code := syntax.Code(l.SQL)
			s.SQLLine += strings.Count(l.SQL[:code[0].Pos], "\n")
			s.setSQL(l.SQL[code[0].Pos:code[len(code)-1].End], nil)
			s.Calls, s.Pieces, s.ByName = callsOf(l), l.Pieces, l.ByName
		}
		statements[i] = s
	}
	return statements
}

// changesRows reports whether definitions in a program do more to a database than the schema that they leave shows.
func changesRows(definitions string) bool {
	return loss.MatchString(triggerBody.ReplaceAllString(definitions, ""))
}

// callsOf keeps the calls that send one value for each parameter, if those go by their places.
func callsOf(l Literal) (calls [][]string) {
	highest := 0
	for _, p := range syntax.Placeholders(l.SQL) {
		if p.Name != strconv.Itoa(p.Number) {
			return nil
		}
		highest = max(highest, p.Number)
	}
	for _, values := range l.Calls {
		if highest > 0 && len(values) == highest {
			calls = append(calls, values)
		}
	}
	return calls
}

// Definitions returns, for each program that the entries of a schema name, the definitions among its strings.
func (t Tree) Definitions(ctx context.Context, entries []string) (map[string][]string, error) {
	scripts := map[string][]string{}
	for _, entry := range slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return !t.IsSource(entry) }) {
		files, err := t.expand(ctx, entry)
		if err == nil {
			err = t.FetchSources(ctx, files)
		}
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			scripts[file] = nil
			if file != entry && testFile.MatchString(file) {
				continue
			}
			literals, err := t.Literals(file)
			if err != nil {
				return nil, err
			}
			scripts[file] = scriptsOf(literals)
		}
	}
	return scripts, nil
}

// scriptsOf makes a script of the definitions in each function or constant.
// It puts each on the line that it has in its program, as far as it can.
func scriptsOf(literals []Literal) (scripts []string) {
	holder, line := "", 1
	for _, l := range literals {
		if l.Kind != DefinitionSQL {
			continue
		}
		if len(scripts) == 0 || l.Name != holder {
			scripts = append(scripts, "")
			holder, line = l.Name, 1
		}
		text := strings.Repeat("\n", max(0, l.Line-line)) + l.SQL + "\n;"
		scripts[len(scripts)-1] += text
		line += strings.Count(text, "\n")
	}
	return scripts
}

var createdName = regexp.MustCompile(`(?i)\bcreate\s+(?:\w+\s+)?(?:table|view)\s+(?:if\s+not\s+exists\s+)?(?:\{[^}]*\}\.?|\w+\.)?\W?(\w+)`)

// DefinedAside returns, folded, the names of the tables and views that programs outside the schema create.
func (p *Project) DefinedAside() map[string]bool {
	names := map[string]bool{}
	for _, s := range p.Unchecked {
		for _, m := range createdName.FindAllStringSubmatch(s.SQL, -1) {
			names[schema.Fold(m[1])] = true
		}
	}
	return names
}
