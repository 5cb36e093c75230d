package translate

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func (t *translator) literal(n *ast.Literal) *algebra.Expr {
	switch n.Kind {
	case ast.LitNull:
		return algebra.Unknown
	case ast.LitString:
		return t.text(n.Value)
	case ast.LitInteger, ast.LitFloat:
		if v, ok := number(n); ok {
			return algebra.Const(v)
		}
		// Equal to itself, and otherwise unknown.
		return algebra.Func(algebra.Literal, t.text(n.Raw))
	case ast.LitBlob:
		if bytes, err := hex.DecodeString(strings.Trim(n.Raw[1:], "'")); err == nil {
			return algebra.Const(algebra.Value{Class: algebra.Blob, Bytes: string(bytes)})
		}
	case ast.LitCurrentDate:
		return algebra.Func("date", t.text("now"))
	case ast.LitCurrentTime:
		return algebra.Func("time", t.text("now"))
	case ast.LitCurrentTimestamp:
		return algebra.Func("datetime", t.text("now"))
	}
	algebra.Refuse("the literal %s", n.Raw)
	return nil
}

// number reads a literal, which unlike a text that holds a number may be hexadecimal or have underscores.
func number(n *ast.Literal) (algebra.Value, bool) {
	digits := strings.ReplaceAll(schema.Fold(n.Raw), "_", "")
	if hexadecimal, ok := strings.CutPrefix(digits, "0x"); ok {
		v, err := strconv.ParseInt(hexadecimal, 16, 64)
		return algebra.Value{Class: algebra.Int, Int: v}, err == nil
	}
	return algebra.ParseNumber(digits)
}

func (t *translator) text(text string) *algebra.Expr {
	ascii := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	if !ascii && (t.facts.Schema.Encoding != "UTF-8" || !utf8.ValidString(text)) {
		algebra.Refuse("text that may sort in another order")
	}
	return algebra.Const(algebra.Value{Class: algebra.Text, Bytes: text})
}
