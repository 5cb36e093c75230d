package syntax

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// TokenKind tells apart the pieces of SQL that a caller without a tree must treat differently.
type TokenKind int

// The kinds of token. Code is a keyword, a name, a number, a parameter or a sign.
const (
	CodeToken TokenKind = iota
	StringToken
	CommentToken
	// IllegalToken is what SQLite cannot read, such as a quote that is never closed.
	IllegalToken
)

// Token is one piece of SQL.
type Token struct {
	Span
	Kind TokenKind
	// Text is as written, but for the letter case of what is not quoted, which is folded.
	Text string
}

// Lex splits any text into SQLite's tokens and comments.
func Lex(sql string) []Token {
	code, trivia := lexer.LexFile(sql)
	tokens := tokensOf(sql, slices.Concat(code, trivia))
	slices.SortFunc(tokens, func(a, b Token) int { return a.Pos - b.Pos })
	return tokens
}

// Code is Lex without the comments.
func Code(sql string) []Token { return tokensOf(sql, lexer.Lex(sql)) }

func tokensOf(sql string, lexed []token.Token) []Token {
	tokens := make([]Token, 0, len(lexed))
	for _, t := range lexed {
		piece := Token{Span: Span{t.Pos, t.End}, Text: sql[t.Pos:t.End]}
		switch t.Kind {
		case token.EOF, token.SPACE:
			continue
		case token.COMMENT:
			piece.Kind = CommentToken
		case token.STRING:
			piece.Kind = StringToken
		case token.ILLEGAL:
			piece.Kind = IllegalToken
		case token.VARIABLE:
		default:
			if !strings.ContainsAny(piece.Text, `'"`) {
				piece.Text = schema.Fold(piece.Text)
			}
		}
		tokens = append(tokens, piece)
	}
	return tokens
}

// Apply returns any text after edits, as [Query.Apply] does.
func Apply(sql string, edits ...Edit) string { return apply(sql, edits) }
