package cli

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// isStatements is true of a list of SQL, which is never split at its commas.
func (a *argument) isStatements() bool { return a.Items == "sql" }

func (a *argument) addStatement(sql string) ([]string, error) {
	if namesSQLFile(sql) {
		return nil, errFileForSQL("--" + flagName(a.Name))
	}
	a.words = append(a.words, sql)
	return a.words, nil
}

// statementFile is the flag that adds a file's text to a list of SQL.
type statementFile struct{ list *argument }

func (statementFile) Type() string   { return "file" }
func (statementFile) String() string { return "" }

func (f statementFile) Set(path string) error {
	sql, err := ReadFile(path, verb.MaxRequestBytes)
	if err != nil {
		return err
	}
	f.list.words = append(f.list.words, sql)
	f.list.given, err = verb.Marshal(f.list.words)
	return err
}

// takeFiles reads the words after the flags as files of SQL, if the verb takes a list of it,
// so that a shell's pattern can name them. It returns the words that are left.
func (all arguments) takeFiles(words []string) ([]string, error) {
	i := slices.IndexFunc(all, (*argument).isStatements)
	if i < 0 {
		return words, nil
	}
	var left []string
	for _, word := range words {
		if !strings.HasSuffix(strings.ToLower(word), ".sql") {
			left = append(left, word)
		} else if err := (statementFile{all[i]}).Set(word); err != nil {
			return nil, err
		}
	}
	return left, nil
}

func namesSQLFile(value string) bool {
	return strings.HasSuffix(strings.ToLower(value), ".sql") && !strings.ContainsAny(value, " \t\n")
}

func errFileForSQL(flag string) error {
	return verb.Errorf(verb.InvalidInput, "%s takes a query, not the name of a file", flag).WithHint("Use " + flag + "-file.")
}
