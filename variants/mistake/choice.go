package mistake

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// choice is the question of a rewrite, kept unworded until somebody asks.
type choice struct {
	format          string
	args            []any
	yesPicksRewrite bool
}

// Choice returns a question that picks between the query and the rewrite, for someone who reads no SQL.
// The question is "" for a mere near miss, and where words cannot tell the two apart.
func (r Rewrite) Choice() (question string, yesPicksRewrite bool) {
	if r.choice == nil {
		return "", false
	}
	return r.choice.question(), r.choice.yesPicksRewrite
}

func (c *choice) question() string {
	var sentence english.Sentence
	args := make([]any, len(c.args))
	for i, arg := range c.args {
		if o, ok := arg.(option); ok && worded(new(english.Sentence), o.this) == worded(new(english.Sentence), o.other) {
			return ""
		}
		args[i] = worded(&sentence, arg)
	}
	return fmt.Sprintf(c.format, args...)
}

// Topic is the same for rewrites that answer one question about the same tables and columns, in whatever query.
// It is "" for a mere near miss.
func (r Rewrite) Topic() string {
	if r.choice == nil {
		return ""
	}
	return r.choice.format + r.choice.names()
}

// ChoiceNames reports whether the topic has a table or a column, and is not the same for every query.
func (r Rewrite) ChoiceNames() bool { return r.choice != nil && r.choice.names() != "" }

// AsksAs reports whether two readings, of any two queries, put the same question.
func (r Rewrite) AsksAs(o Rewrite) bool {
	direction, _ := r.Direction()
	other, _ := o.Direction()
	return direction == other && r.Topic() == o.Topic() && (r.ChoiceNames() || r.Reading.Question == o.Reading.Question)
}

func (c *choice) names() string {
	var names strings.Builder
	for _, arg := range c.args {
		if _, skipped := arg.(aside); !skipped {
			names.WriteString("|" + identity(arg))
		}
	}
	return names.String()
}

// Direction names the rewrite's mistake and the way that it goes, such as "limit_ties:yes" from one tied row to all.
// It is the same in any query, and is stored with lessons. Opposite is the direction of the rewrite that undoes this one.
func (r Rewrite) Direction() (direction, opposite string) {
	if r.choice == nil {
		return r.Mistake + ":yes", r.Introduces + ":no"
	}
	yes, no := ":yes"+furtherQuestions[r.choice.format], ":no"+furtherQuestions[r.choice.format]
	if r.choice.yesPicksRewrite {
		return r.Mistake + yes, r.Introduces + no
	}
	return r.Mistake + no, r.Introduces + yes
}

// furtherQuestions labels those that the answer to their mistake's main question says nothing of.
var furtherQuestions = map[string]string{
	noLine: ":line", nextPlace: ":gaps", nullMeansNone: ":none", onlyUnderscore: ":underscore", wholePartition: ":partition",
}

// ifYes says that the rewrite is right if a question is answered by yes.
// A hazard's question may be reworded, but not turned round: see Direction.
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

// filters says that the rewrite is right if it is, or is not, wanted that the rows of a block meet some conditions.
func (r *Rewrite) filters(wanted bool, c *syntax.Block, conditions ...*syntax.Expr) {
	var rows any = c
	if c.Grouped() && conditions[0].Clause != syntax.InHaving {
		rows = ungrouped{c}
	}
	verb := "included"
	switch {
	case c.Write != nil && c.Write.Kind == syntax.DeleteRows:
		verb = "deleted"
	case c.Write != nil:
		verb = "changed"
	}
	// A condition of an outer join chooses only among the partners.
	for _, x := range analysis.Columns(conditions[0]) {
		if x.Clause == syntax.InFrom && facts.IsOptional(x.Source) {
			rows, verb = x.Source, "included"
		}
	}
	r.given(wanted, "Should %s be %s only if %s?", aRow{rows}, verb, allOf(conditions))
}

// keeps says that the rewrite is right if a row that has no partner should, or should not, stay.
func (r *Rewrite) keeps(wanted bool, s, partner *syntax.Source) *Rewrite {
	return r.given(wanted, "Should %s with no %s be %s?", aRow{s}, rowName{partner}, aside{fate{s}})
}

// merges says that the rewrite is right if a repeated result row should, or should not, be listed once.
func (r *Rewrite) merges(wanted bool, c *syntax.Block) *Rewrite {
	const question = "Should %s with the same %s be listed only once?"
	return r.given(wanted, question, aside{many{c}}, aside{nouns(analysis.Outputs(c))})
}

// The questions that several entries share.
const (
	onlyIf        = "Should %s be included only if %s?"
	lookFor       = "Should it look for %s where %s, rather than %s?"
	withoutValue  = "Should %s with no %s be included?"
	namesakesMeet = "Should two %s with the same %s count as one?"
)
