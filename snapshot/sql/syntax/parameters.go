package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/internal/schema"
)

// The values of Op for a Parameter.
const (
	Slice    = "SLICE"
	Nullable = "NULLABLE"
	// embed is sqlc.embed(table), which is no parameter but stands for table.*.
	embed = "EMBED"
)

// maxParameters is SQLite's own limit on a parameter's number.
const maxParameters = 32766

// mark is one place where a parameter or a sqlc macro is written.
type mark struct {
	Span
	// name has no prefix; for a parameter without one, it is the number.
	name   string
	op     string
	number int
	// listed is set directly inside the parentheses of an IN list.
	listed bool
	// returned is set in a RETURNING clause, outside its subqueries.
	returned bool
	macro    bool
}

var macros = map[string]string{"arg": "", "narg": Nullable, "slice": Slice, "embed": embed}

// marksOf finds the parameters of any SQL, whether or not it parses, and numbers them.
func marksOf(sql string) []mark {
	if !strings.ContainsAny(sql, "?:@$") && !strings.Contains(schema.Fold(sql), "sqlc") {
		return nil
	}
	var marks []mark
	var lists []bool
	returning := false
	tokens := lexer.Lex(sql)
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		m := mark{Span: Span{t.Pos, t.End}, listed: len(lists) > 0 && lists[len(lists)-1], returned: returning && len(lists) == 0}
		switch word := t.Text(sql); {
		case t.Kind == token.LP:
			lists = append(lists, i > 0 && tokens[i-1].Kind == token.IN)
			continue
		case t.Kind == token.RP:
			lists = lists[:max(0, len(lists)-1)]
			continue
		case t.Kind == token.RETURNING, t.Kind == token.SEMI:
			returning = t.Kind == token.RETURNING
			continue
		case t.Kind == token.VARIABLE:
			m.name = word[1:]
		case readMacro(sql, tokens[i:], &m):
			i, m.macro = i+macroTokens-1, true
		default:
			continue
		}
		marks = append(marks, m)
	}
	numberMarks(sql, marks)
	return marks
}

// numberMarks counts as SQLite does, through all the statements of a script. A macro passes over the numbers
// that are written anywhere, as it does in sqlc, so that a later ?2 is never taken for it.
func numberMarks(sql string, marks []mark) {
	written := map[int]bool{}
	for _, m := range marks {
		if n, err := strconv.Atoi(m.name); err == nil {
			written[n] = true
		}
	}
	numbers, names, highest := map[string]int{}, map[int]string{}, 0
	for i := range marks {
		m := &marks[i]
		switch n, err := strconv.Atoi(m.name); {
		case m.op == embed:
		case m.name == "":
			m.number = highest + 1
			m.name = strconv.Itoa(m.number)
		case err == nil && sql[m.Pos] == '?' && names[n] != "":
			m.number, m.name = n, names[n]
		case err == nil:
			m.number, m.name = n, strconv.Itoa(n)
		case numbers[m.name] > 0:
			m.number = numbers[m.name]
		default:
			m.number = highest + 1
			for m.macro && written[m.number] {
				m.number++
			}
			numbers[m.name], names[m.number] = m.number, m.name
		}
		highest = max(highest, m.number)
	}
}

// macroTokens is the length of sqlc . arg ( name ).
const macroTokens = 6

func readMacro(sql string, tokens []token.Token, m *mark) bool {
	if len(tokens) < macroTokens || !strings.EqualFold(tokens[0].Text(sql), "sqlc") ||
		tokens[1].Kind != token.DOT || tokens[3].Kind != token.LP || tokens[5].Kind != token.RP {
		return false
	}
	op, known := macros[schema.Fold(tokens[2].Text(sql))]
	if m.op, m.name, m.End = op, tokens[4].Text(sql), tokens[5].End; op != embed {
		m.name = strings.Trim(m.name, "'\"`[]")
	}
	return known && m.name != ""
}

func inName(r rune) bool {
	return r == '_' || r == '$' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }

// CheckParameters returns an error for a parameter that ForSQLite cannot respell faithfully.
func CheckParameters(sql string) error {
	slice := map[string]bool{}
	for _, m := range marksOf(sql) {
		was, seen := slice[m.name]
		switch {
		case m.op == embed:
			continue
		case m.number < 1 || m.number > maxParameters:
			return fmt.Errorf("a parameter's number must be from 1 to %d", maxParameters)
		case strings.ContainsFunc(m.name, func(r rune) bool { return !inName(r) }):
			return fmt.Errorf("the parameter %.80q needs a name of letters, digits and underscores", m.name)
		case m.op == Slice && !m.listed:
			return fmt.Errorf("sqlc.slice(%.80s) must stand in the list of an IN", m.name)
		case seen && was != (m.op == Slice):
			return fmt.Errorf("the parameter %.80q is used both as a slice and as one value", m.name)
		}
		slice[m.name] = m.op == Slice
	}
	return nil
}

// Placeholder is one parameter of a statement, however often it is written.
type Placeholder struct {
	// Name has no prefix. For ?, ?2 and $2 it is the number.
	Name string
	// Number is the one that SQLite gives it.
	Number          int
	Slice, Nullable bool
}

// Placeholders lists the parameters of any SQL in the order of their first use.
func Placeholders(sql string) []Placeholder {
	var list []Placeholder
	places := map[string]int{}
	for _, m := range marksOf(sql) {
		if m.op == embed {
			continue
		}
		if _, known := places[m.name]; !known {
			places[m.name], list = len(list), append(list, Placeholder{Name: m.name, Number: m.number})
		}
		p := &list[places[m.name]]
		p.Slice, p.Nullable = p.Slice || m.op == Slice, p.Nullable || m.op == Nullable
	}
	return list
}
