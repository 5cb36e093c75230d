package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A longer command, which holds long queries in full, would bury the report that it ends.
const maxCommandLines, maxCommandBytes = 12, 1000

// command returns a command that makes one request by flags alone: the tool and its verb, then
// each flag with its value.
func (s *session) command(all arguments, request any) [][]string {
	groups := [][]string{s.words}
	for _, a := range all {
		name, value := "--"+flagName(a.Name), reflect.ValueOf(request).FieldByIndex(a.Index)
		if a.Doc == "" || value.IsZero() && !a.Required {
			continue
		}
		switch value = reflect.Indirect(value); {
		case a.file != "" && a.file != "-" && isRegular(a.file):
			groups = append(groups, []string{name + "-file", a.file})
		case value.Kind() == reflect.Bool:
			groups = append(groups, []string{fmt.Sprintf("%s=%t", name, value.Bool())})
		case value.Kind() == reflect.String:
			groups = append(groups, []string{name, value.String()})
		default:
			encoded, _ := verb.Marshal(value.Interface()) // It was decoded from JSON.
			groups = append(groups, []string{name, string(encoded)})
		}
	}
	s.settings.flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			groups = append(groups, []string{"--" + f.Name, f.Value.String()})
		}
	})
	return groups
}

// commandLine writes a command for a POSIX shell, or for PowerShell on Windows.
func commandLine(groups [][]string, system string) string {
	quote, continuation := quotePOSIX, " \\\n    "
	if system == "windows" {
		quote, continuation = quotePowerShell, " `\n    "
	}
	const room = 76
	var line strings.Builder
	used := 0
	for i, group := range groups {
		words := make([]string, len(group))
		for k, word := range group {
			if words[k] = word; word == "" || strings.Trim(word, plainCharacters) != "" {
				words[k] = quote(word)
			}
		}
		part := strings.Join(words, " ")
		switch {
		case i == 0:
		case used+1+len(part) > room:
			line.WriteString(continuation)
			used = 2
		default:
			part = " " + part
		}
		line.WriteString(part)
		used += len(part)
	}
	return line.String()
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:="

// quotePOSIX picks the most readable quoting that is exact. Characters that a terminal would act
// on or hide, tabs among them, need $'...'.
func quotePOSIX(word string) string {
	if lines := strings.ReplaceAll(word, "\n", ""); page.Escape(lines) == lines {
		if strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!") {
			return `"` + word + `"`
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var quoted strings.Builder
	for _, r := range word {
		switch c := string(r); {
		case r == '\'' || r == '\\':
			quoted.WriteString(`\` + c)
		case r == '\n' || r == '\r' || r == '\t':
			quoted.WriteString(page.Escape(c))
		case r == '!' || page.Escape(c) != c:
			for _, b := range []byte(c) {
				fmt.Fprintf(&quoted, `\%03o`, b)
			}
		default:
			quoted.WriteString(c)
		}
	}
	return "$'" + quoted.String() + "'"
}

// quotePowerShell also escapes typographic quotes, which PowerShell reads as plain ones.
func quotePowerShell(word string) string {
	var quoted strings.Builder
	for _, r := range word {
		switch c := string(r); {
		case strings.ContainsRune("\"“”„`$", r):
			quoted.WriteString("`" + c)
		case page.Escape(c) != c:
			fmt.Fprintf(&quoted, "$([char]%d)", r)
		default:
			quoted.WriteString(c)
		}
	}
	return `"` + quoted.String() + `"`
}
