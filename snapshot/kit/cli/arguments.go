package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot/kit/field"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// argument is a field of a request as a flag, with a second flag for a file if it can be long.
type argument struct {
	field.Field
	given json.RawMessage
	words []string // of a list of strings, so far
	file  string
}

type arguments []*argument

// defineArguments leaves out the fields that are already among the flags of every verb.
func defineArguments(flags, common *pflag.FlagSet, request reflect.Type) arguments {
	var all arguments
	for _, f := range field.Of(request) {
		name := flagName(f.Name)
		if common.Lookup(name) != nil {
			continue
		}
		a := &argument{Field: f}
		flag := flags.VarPF(a, name, "", a.usage())
		flag.Hidden = f.Doc == ""
		if f.Type.Kind() == reflect.Bool {
			flag.NoOptDefVal = "true"
		}
		if a.isStatements() {
			flags.Var(statementFile{a}, name+"-file", "One more from a `file`. Files may also follow the flags.")
		} else if a.isSQL() || a.isJSON() {
			flags.StringVar(&a.file, name+"-file", "", "The same from a `file` (- is standard input).")
		}
		all = append(all, a)
	}
	return all
}

func (a *argument) isSQL() bool { return a.Name == "sql" || strings.HasSuffix(a.Name, "_sql") }

func (a *argument) isWords() bool {
	return a.Field.Type.Kind() == reflect.Slice && a.Field.Type.Elem().Kind() == reflect.String
}

// isPaths is true of a list whose items may have commas in them.
func (a *argument) isPaths() bool { return a.Items == "paths" }

func (a *argument) isJSON() bool {
	kind := a.Field.Type.Kind()
	return kind == reflect.Map || kind == reflect.Struct || kind == reflect.Slice && !a.isWords()
}

func (a *argument) usage() string {
	usage := a.Doc
	switch {
	case a.isStatements(), a.isPaths():
		usage += " Repeat the flag for each."
	case a.isWords():
		usage += " Separate with commas, or repeat the flag."
	case a.Default == "true":
		usage += fmt.Sprintf(" Turn off with --%s=false.", flagName(a.Name))
	case a.Default != "" && a.Default != "false":
		usage += " Default: " + a.Default + "."
	}
	if a.Required {
		usage += " Required."
	}
	return usage
}

// Type names the flag's value in the help.
func (a *argument) Type() string {
	switch kind := a.Field.Type.Kind(); {
	case a.Enum != nil:
		return strings.Join(a.Enum, "|")
	case a.isSQL(), a.isStatements():
		return "sql"
	case a.isJSON():
		return "json"
	case a.isWords():
		return "list"
	case kind == reflect.Bool:
		return "bool"
	case kind != reflect.String:
		return "number"
	case strings.HasSuffix(a.Name, "_id"):
		return "id"
	}
	return "text"
}

func (a *argument) String() string { return string(a.given) }

// Set turns a flag's value into the JSON that a request would hold.
func (a *argument) Set(value string) error {
	if !utf8.ValidString(value) {
		return verb.Errorf(verb.InvalidInput, "the text is not valid UTF-8")
	}
	var parsed any = value
	var err error
	switch kind := a.Field.Type.Kind(); {
	case a.isJSON():
		parsed, err = jsonValue(value, kind)
	case a.isWords():
		parsed, err = a.addWords(value)
	case kind == reflect.Bool:
		if parsed, err = strconv.ParseBool(value); err != nil {
			err = verb.Errorf(verb.InvalidInput, "%.40q is neither true nor false", value)
		}
	case kind != reflect.String:
		parsed, err = number(value)
	}
	if err == nil {
		a.given, err = verb.Marshal(parsed)
	}
	return err
}

func number(value string) (any, error) {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return n, nil
	}
	if f, err := strconv.ParseFloat(value, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
		return f, nil
	}
	return nil, verb.Errorf(verb.InvalidInput, "%.40q is not a number", value)
}

// jsonValue takes one object for a list of one.
func jsonValue(value string, kind reflect.Kind) (json.RawMessage, error) {
	var list json.RawMessage
	if err := json.Unmarshal([]byte(value), &list); err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "not valid JSON: %v", err)
	}
	if list[0] == '{' && kind == reflect.Slice {
		list = slices.Concat([]byte("["), list, []byte("]"))
	}
	return list, nil
}

func (a *argument) addWords(value string) ([]string, error) {
	if a.isPaths() {
		a.words = append(a.words, value)
		return a.words, nil
	}
	if strings.HasPrefix(value, "[") {
		var words []string
		if err := json.Unmarshal([]byte(value), &words); err != nil {
			return nil, verb.Errorf(verb.InvalidInput, "not a JSON array of strings").WithHint("Write a list as a,b.")
		}
		a.words = append(a.words, words...)
		return a.words, nil
	}
	if a.isStatements() {
		return a.addStatement(value)
	}
	for word := range strings.SplitSeq(value, ",") {
		if word = strings.TrimSpace(word); word != "" {
			a.words = append(a.words, word)
		}
	}
	return a.words, nil
}

// collect returns the arguments that flags give, after reading their files.
// It reports whether one of those files was standard input.
func (all arguments) collect(stdin *os.File) (given verb.Arguments, tookInput bool, err error) {
	given = verb.Arguments{}
	for _, a := range all {
		name := "--" + flagName(a.Name)
		var text string
		switch {
		case a.file != "" && a.given != nil:
			return nil, false, verb.Errorf(verb.InvalidInput, "give either %s or %s-file, not both", name, name)
		case a.file == "-" && tookInput:
			return nil, false, verb.Errorf(verb.InvalidInput, "only one file can be standard input")
		case a.file == "-":
			text, err = readText(stdin, verb.MaxRequestBytes)
			tookInput = true
		case a.file != "":
			text, err = ReadFile(a.file, verb.MaxRequestBytes)
		case a.isSQL() && json.Unmarshal(a.given, &text) == nil && namesSQLFile(text):
			return nil, false, errFileForSQL(name)
		}
		if err == nil && a.file != "" {
			err = a.Set(text)
		}
		if err != nil {
			return nil, false, refusedAt(name+"-file", err)
		}
		if a.given != nil {
			given[a.Name] = a.given
		}
	}
	return given, tookInput, all.nameFiles(given)
}

// nameFiles gives each argument that asks for it the path from which another was read.
func (all arguments) nameFiles(given verb.Arguments) (err error) {
	for _, a := range all {
		i := slices.IndexFunc(all, func(other *argument) bool { return other.Name == a.FileOf })
		if i < 0 || a.given != nil || all[i].file == "" || all[i].file == "-" {
			continue
		}
		if given[a.Name], err = verb.Marshal(all[i].file); err != nil {
			return err
		}
	}
	return nil
}

// missing lists the flags that would complete the request, in the nearest of its forms.
func (all arguments) missing(given verb.Arguments, forms [][]string) []string {
	if forms == nil {
		forms = [][]string{nil}
		for _, a := range all {
			if a.Required {
				forms[0] = append(forms[0], a.Name)
			}
		}
	}
	var fewest []string
	for i, form := range forms {
		var flags []string
		for _, name := range form {
			if given[name] == nil {
				flags = append(flags, "--"+flagName(name))
			}
		}
		if i == 0 || len(flags) < len(fewest) {
			fewest = flags
		}
	}
	return fewest
}
