package syntax

import (
	"strings"

	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Name returns a name as a person would write it in SQL: quoted only where it has to be.
func Name(name string) string {
	if t := lexer.Lex(name); len(t) > 0 && t[0].Kind == token.ID && t[0].End-t[0].Pos == len(name) && !strings.ContainsAny(name, "\"`[") {
		return name
	}
	return schema.Quote(name)
}
