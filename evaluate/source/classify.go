package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// prelude is what may stand before the first keyword.
const prelude = `(?:\s|--[^\n]*\n|/\*.*?\*/|(?:begin[a-z\s]*|pragma[^;]*);)*`

var (
	// statementStart matches a statement as far as it takes to tell it from a label such as DELETE ACCOUNT.
	statementStart = regexp.MustCompile(`(?is)^` + prelude + `(select\s.*\bfrom[\s(]|select\s+\w+\(|select\s+exists\b|(?-i:SELECT) 1;?$|` +
		`(?:insert|replace)\s+(?:or\s+\w+\s+)?into\s|update\s+(?:or\s+\w+\s+)?\S+(?:\s+(?:as\s+)?\w+)?\s+set\b|delete\s+from\s|` +
		`with\s+(?:recursive\s+)?\S+\s*(?:\([^)]*\))?\s*as\s*(?:not\s+)?(?:materialized\s*)?\()`)
	definitionStart = regexp.MustCompile(`(?is)^` + prelude +
		`(?:create\s+(?:\w+\s+)?(?:table|index|view|trigger)\s+\S+.*(?:\(|\s(?:as|on|using)\s)|` +
		`alter\s+table\s+\S+\s+(?:add|drop|rename)\s|drop\s+(?:table|index|view|trigger)\s+(?:if\s+exists\s+)?[^\s;]+\s*(?:;|$))`)
	// clause matches a piece of a statement. In lower case it takes a sign that prose lacks.
	clause = regexp.MustCompile(`(?:^|\})[\s(),]*(?:SELECT|FROM|WHERE|AND|OR|SET|VALUES|UNION|HAVING|LIMIT|OFFSET|RETURNING|ON CONFLICT|` +
		`(?:ORDER|GROUP) BY|(?:(?:LEFT|INNER|CROSS|OUTER) )*JOIN)(?:\s+\S*[^A-Z\s]|\s+$)|\s(?:ASC|DESC|IS (?:NOT )?NULL|IN \()[\s,)]*$|` +
		`\(\s*SELECT\s|\w IN \([{?:]|[\w)']\s+(?:AND|OR)\s+\(?[a-z][\w.]*\s*(?:[=<>]|!=|IS\s|IN\s|LIKE\s)|` +
		`(?i:[\w)]\s+(?:[=<>]|[<>!]=|<>|like)\s+(?:\?|[:@$]\w)|\w=\?|^\s*pragma\s+(?:foreign_keys|recursive_triggers|case_sensitive_like)\s*=|^\s+(?:order by|group by|where)\s)`)
	// sign matches what SQL has and prose does not.
	sign = regexp.MustCompile(`(?i)[=<>(,]\s*(?:\?|[:@$]\w)|\bselect\s+\*|\(\*\)|\bvalues\s*\(|\b(?:set|where|on)\s+\S+\s*[=<>]|\border by\b`)
)

// classify picks the SQL among the strings of a file. Those that nothing holds get the file's name.
func classify(texts []text, fileName string) (literals []project.Literal) {
	pieces := map[string]string{}
	for _, t := range texts {
		if !statementStart.MatchString(t.value) && clause.MatchString(t.value) {
			pieces[t.holder] += syntax.Normal(t.value) + "\n"
		}
	}
	for _, t := range texts {
		l := project.Literal{
			Name: cmp.Or(t.holder, fileName), Line: t.line, SQL: t.value, Kind: project.RunTimeSQL,
			Calls: t.calls, MayBeTemplate: t.isBound, ByName: t.byName,
		}
		start := statementStart.FindStringSubmatch(t.value)
		switch {
		case start == nil && definitionStart.MatchString(t.value):
			if !t.hasHoles && !hasPlaceholder(t.value) && !breaksOff(t.value) {
				l.Kind = project.DefinitionSQL
			}
		case start == nil:
			if !clause.MatchString(t.value) {
				continue
			}
			l.Kind = project.PieceSQL
		case t.hasHoles || hasPlaceholder(t.value) || breaksOff(t.value):
			if mayBeProse(t.value, start[1]) && !isLowerCaseSQL(t.value) {
				continue
			}
		default:
			if t.isVariable && pieces[t.holder] != "" {
				literals = append(literals, l) // It is compared by itself if it can be, but what is added may change its meaning.
				l.Pieces = pieces[t.holder]
			}
			l.Kind, l.MayBeProse = project.StatementSQL, l.Pieces != "" || mayBeProse(t.value, start[1])
		}
		literals = append(literals, l)
	}
	return literals
}

// mayBeProse is false if a string has a sign of SQL, or keywords in capitals among other words.
func mayBeProse(value, fromKeyword string) bool {
	keyword := strings.Fields(fromKeyword)[0]
	capitals := keyword == strings.ToUpper(keyword) && value != strings.ToUpper(value)
	return !capitals && !sign.MatchString(value)
}

// isLowerCaseSQL tells "select id from {table}" from a message such as "delete from {table} failed: {cause}".
func isLowerCaseSQL(value string) bool {
	return strings.HasPrefix(strings.TrimSpace(value), "select ") && !strings.Contains(value, ": ")
}

var formatVerb = regexp.MustCompile(`^%(?:\(\w+\)|\[\d+\]|\d+\$)?[sdvqf]\b`)

// hasPlaceholder reports whether SQL has, outside its own strings, a place for a format call to fill.
func hasPlaceholder(sql string) bool {
	return slices.ContainsFunc(syntax.Code(sql), func(t syntax.Token) bool {
		return t.Text == "{" || t.Text == "%" && formatVerb.MatchString(sql[t.Pos:])
	})
}

// openEnds are the words and signs after which a statement must go on.
var openEnds = strings.Fields(`select from join on where and or not in like set values by having limit offset union all as , ( = < > <= >=`)

// breaksOff reports whether SQL is only the start of a statement.
func breaksOff(sql string) bool {
	code := syntax.Code(sql)
	if len(code) == 0 {
		return true
	}
	depth := 0
	for _, t := range code {
		depth += strings.Count(t.Text[:1], "(") - strings.Count(t.Text[:1], ")")
	}
	hasRows := slices.ContainsFunc(code, func(t syntax.Token) bool { return t.Text == "values" || t.Text == "select" })
	return depth > 0 || slices.Contains(openEnds, code[len(code)-1].Text) || code[0].Text == "insert" && !hasRows
}

// keywords are those with which a statement, a definition or an added clause may start.
var keywords = []string{"select", "insert", "replace", "update", "delete", "with", "create", "alter", "drop", "where", "and", "order", "begin", "pragma"}

// mayHoldSQL saves the reading of most files: it is false unless a keyword starts a string or a line, and SQL follows.
func mayHoldSQL(content string) bool {
	for range sqlStarts(content) {
		return true
	}
	return strings.Contains(content, " = ?")
}

// sqlStarts yields each position in a file at which a string or a line seems to go on with SQL.
func sqlStarts(content string) func(func(int) bool) {
	const window = 4 << 10
	return func(yield func(int) bool) {
		for i := range len(content) {
			if !strings.ContainsRune("\"'`\n", rune(content[i])) {
				continue
			}
			rest := strings.TrimLeft(content[i+1:], " \t")
			startsWith := func(word string) bool {
				return len(rest) > len(word) && strings.EqualFold(rest[:len(word)], word) && strings.ContainsRune(" \n\t;", rune(rest[len(word)]))
			}
			if !slices.ContainsFunc(keywords, startsWith) && (content[i] == '\n' || !strings.HasPrefix(rest, "/*")) {
				continue
			}
			at := len(content) - len(rest)
			rest = rest[:min(len(rest), window)]
			line, _, _ := strings.Cut(rest, "\n")
			if (statementStart.MatchString(rest) || definitionStart.MatchString(rest) || clause.MatchString(line)) && !yield(at) {
				return
			}
		}
	}
}
