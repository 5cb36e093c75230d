package mistake

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/words"
)

// choice is the wording of a rewrite, kept unworded until somebody asks.
type choice struct {
	format          string
	args            []any
	yesPicksRewrite bool
}

// Choice returns a question that picks between the query and the rewrite, for someone who reads no SQL.
// The question is "" for a mere near miss.
func (r Rewrite) Choice() (question string, yesPicksRewrite bool) {
	if r.choice == nil {
		return "", false
	}
	args := make([]any, len(r.choice.args))
	for i, arg := range r.choice.args {
		args[i] = worded(arg)
	}
	// Two columns of one name, in different tables, are told apart by their rows.
	if len(args) == 2 && args[0] == args[1] {
		for i, arg := range r.choice.args {
			if e, ok := arg.(*syntax.Expr); ok {
				args[i] = fmt.Sprint(args[i], " of the ", words.Owner(e))
			}
		}
	}
	return fmt.Sprintf(r.choice.format, args...), r.choice.yesPicksRewrite
}

// ifYes says that the rewrite is right if a question is answered by yes.
func (r *Rewrite) ifYes(question string, args ...any) *Rewrite {
	return r.given(true, question, args...)
}

// ifNo says that the rewrite is right if a question is answered by no.
func (r *Rewrite) ifNo(question string, args ...any) *Rewrite {
	return r.given(false, question, args...)
}

func (r *Rewrite) given(answer bool, question string, args ...any) *Rewrite {
	r.choice = &choice{question, args, answer}
	return r
}

// filters says that the rewrite is right if it is, or is not, wanted that the rows of a core meet some conditions.
func (r *Rewrite) filters(wanted bool, c *syntax.Core, conditions ...*syntax.Expr) {
	var row any = subject{c}
	verb := "included"
	if c.Write != nil {
		verb = map[bool]string{true: "deleted", false: "changed"}[c.Write.Kind == syntax.DeleteRows]
	}
	// A condition of an outer join chooses only among the partners.
	for _, x := range shape.Columns(conditions[0]) {
		if x.Clause == syntax.InFrom && shape.Optional(x.Source) {
			row, verb = x.Source, "included"
		}
	}
	r.given(wanted, "Should %s be %s only if %s?", row, verb, conditions)
}

// These pick another wording of a question's argument than the usual one.
type (
	// noun is a value without its article: "amount".
	noun struct{ *syntax.Expr }
	// owner is the row that a value belongs to: "an order".
	owner struct{ *syntax.Expr }
	// bare is a row of a source without its article: "order".
	bare struct{ *syntax.Source }
	// many are rows of a source: "orders".
	many struct{ *syntax.Source }
	// subject is a row of a core's first table: "an order".
	subject struct{ *syntax.Core }
)

// worded puts an expression as "the amount", a source or a table as "an order", and columns as "name and city".
func worded(arg any) any {
	switch arg := arg.(type) {
	case *syntax.Expr:
		return words.Of(arg)
	case []*syntax.Expr:
		return words.List(arg, "and")
	case []*syntax.Term:
		return words.List(keysOfTerms(arg), "and then")
	case noun:
		return words.Noun(arg.Expr)
	case owner:
		return words.A(words.Owner(arg.Expr))
	case *syntax.Source:
		return words.A(words.Row(arg.TableName))
	case bare:
		return words.Row(arg.TableName)
	case many:
		return words.Rows(arg.TableName)
	case subject:
		if len(arg.From) == 0 {
			return "a row"
		}
		return worded(arg.From[0])
	case *schema.Table:
		return words.A(words.Row(arg.Name))
	case *schema.Column:
		return words.Column(arg.Name)
	case []*schema.Column:
		return words.Name(listed(arg))
	}
	return arg
}

func keysOfTerms(terms []*syntax.Term) []*syntax.Expr {
	keys := make([]*syntax.Expr, len(terms))
	for i, term := range terms {
		keys[i] = term.Expr
	}
	return keys
}

// The questions that several entries share.
const (
	onlyIf        = "Should %s be included only if %s?"
	ratherThan    = "Should it go by %s rather than %s?"
	whenInstead   = "Should the test be that %s, rather than that %s?"
	withoutValue  = "Should %s with no %s be included?"
	withoutMatch  = "Should %s with no %s be listed?"
	namesakesMeet = "Should two %s with the same %s count as one?"
)
