package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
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
	if !strings.ContainsAny(sql, "?:@$") && !namesSqlc(sql) {
		return nil
	}
	var marks []mark
	var lists []bool
	returning := false
	tokens := lexer.Lex(sql)
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		m := mark{Span: Span{t.Pos, t.End}, listed: len(lists) > 0 && lists[len(lists)-1], returned: returning && len(lists) == 0}
		switch t.Kind {
		case token.LP:
			lists = append(lists, i > 0 && tokens[i-1].Kind == token.IN)
			continue
		case token.RP:
			lists = lists[:max(0, len(lists)-1)]
			continue
		case token.RETURNING, token.SEMI:
			returning = t.Kind == token.RETURNING
			continue
		case token.VARIABLE:
			m.name = t.Text(sql)[1:]
		default:
			length := readMacro(sql, tokens[i:], &m)
			if length == 0 {
				continue
			}
			i += length - 1
		}
		marks = append(marks, m)
	}
	numberMarks(sql, marks)
	return marks
}

// namesSqlc reports whether a text has that word, in any case. It copies nothing, since every statement comes here several times.
func namesSqlc(sql string) bool {
	const word = "sqlc"
	for i := range len(sql) - len(word) {
		if (sql[i+1] == 'q' || sql[i+1] == 'Q') && strings.EqualFold(sql[i:i+len(word)], word) {
			return true
		}
	}
	return false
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

// readMacro reads sqlc . arg ( name ), and returns its number of tokens, or 0 if some other text comes first.
// A parameter's name may have parts, as in sqlc.arg(job.id), which are joined by underscores.
func readMacro(sql string, tokens []token.Token, m *mark) int {
	const firstPart = 4
	if len(tokens) < firstPart+2 || !strings.EqualFold(tokens[0].Text(sql), "sqlc") ||
		tokens[1].Kind != token.DOT || tokens[3].Kind != token.LP {
		return 0
	}
	op, known := macros[schema.Fold(tokens[2].Text(sql))]
	parts, next := []string{tokens[firstPart].Text(sql)}, firstPart+1
	for op != embed && next+2 < len(tokens) && tokens[next].Kind == token.DOT {
		parts = append(parts, tokens[next+1].Text(sql))
		next += 2
	}
	name := parts[0]
	if op != embed {
		for i, part := range parts {
			parts[i] = strings.Trim(part, "'\"`[]")
		}
		name = strings.ReplaceAll(strings.Join(parts, "."), ".", "_")
	}
	if !known || name == "" || tokens[next].Kind != token.RP {
		return 0
	}
	m.op, m.name, m.End, m.macro = op, name, tokens[next].End, true
	return next + 1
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
