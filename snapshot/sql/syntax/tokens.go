package syntax

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Normal returns SQL without its spacing, comments, unquoted letter case and final semicolons.
// Queries with the same normal form give the same rows.
func Normal(sql string) string {
	var words []string
	sql = ForSQLite(sql)
	for _, t := range lexer.Lex(sql) {
		word := sql[t.Pos:t.End]
		if t.Kind == token.EOF || t.Kind == token.SEMI {
			continue
		}
		if !strings.ContainsAny(word, `'"`) && t.Kind != token.VARIABLE {
			word = schema.Fold(word)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Words returns the names, folded, and the literals in any SQL, whether or not it parses.
func Words(sql string) (names []string, literals []value.Value) {
	for _, t := range lexer.Lex(sql) {
		switch word := sql[t.Pos:t.End]; {
		case word == "":
		case t.Kind == token.INTEGER, t.Kind == token.FLOAT:
			literals = append(literals, number(word))
		case t.Kind == token.STRING:
			literals = append(literals, value.Text(strings.ReplaceAll(word[1:len(word)-1], "''", "'")))
		case t.Kind == token.ID && strings.ContainsAny(word[:1], "\"`["):
			names = append(names, schema.Fold(strings.ReplaceAll(word[1:len(word)-1], word[:1]+word[:1], word[:1])))
		default:
			names = append(names, schema.Fold(word))
		}
	}
	return names, literals
}

// tokenAt returns the index of the first token that starts at or after pos.
func (b *builder) tokenAt(pos int) int {
	i, _ := slices.BinarySearchFunc(b.tokens, pos, func(t token.Token, pos int) int { return t.Pos - pos })
	return i
}

// opening returns the index of the first opening parenthesis at or after pos.
func (b *builder) opening(pos int) int {
	i := b.tokenAt(pos)
	for b.tokens[i].Kind != token.LP {
		i++
	}
	return i
}

// closing returns the position of the parenthesis that matches the first one at or after pos.
func (b *builder) closing(pos int) int {
	for i, depth := b.opening(pos), 0; ; i++ {
		switch b.tokens[i].Kind {
		case token.LP:
			depth++
		case token.RP:
			depth--
			if depth == 0 {
				return b.tokens[i].Pos
			}
		}
	}
}
