package prove

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/rs/zerolog"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/canon"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
	"github.com/counterfactual-agent/cf/variants/prove/internal/rules"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

// depth is how far a statement is rewritten.
type depth int

const (
	asWritten depth = iota
	basic
	// deep is tried only if the basic forms do not match.
	deep
)

// budgets bounds each normalisation, in nodes visited or built.
var budgets = [...]int{asWritten: 15_000, basic: 100_000, deep: 15_000}

// internalError is the refusal that stands for a panic.
const internalError = "an internal error"

// form is a normal form. Its text is "" if the prover gave up.
type form struct {
	text string
	// outline is what no rule changes, and shape how the tables are joined, grouped and nested.
	// The deep form changes only shapes, so it is of no use where outlines differ or shapes agree.
	outline, shape string
	// overflows lists, sorted, the calls that fail if an integer overflows.
	overflows []string
	// empty is set if it has no rows on any state.
	empty bool
	used  []premise.Fact
	// spent is the work that it took.
	spent int
	// refusal says why the prover gave up.
	refusal algebra.Refusal
}

// matches also needs that the candidate adds up nothing that the reference does not, since that could fail alone.
func (f form) matches(candidate form) bool {
	isNew := func(call string) bool { return !slices.Contains(f.overflows, call) }
	return f.text != "" && f.text == candidate.text && !slices.ContainsFunc(candidate.overflows, isNew)
}

// normalize uses the facts that allow accepts, or all if it is nil.
func (s *Statement) normalize(d depth, allow func(premise.Fact) bool) (f form) {
	p := s.prover
	work := &algebra.Work{Left: budgets[d]}
	defer func() {
		// A fault of the prover must not cost the verdict, which the search can still give.
		if cause := recover(); cause != nil {
			zerolog.Ctx(p.ctx).Error().Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg("internal error in the prover")
			f = form{refusal: internalError}
		}
		f.spent = budgets[d] - work.Left
	}()
	if refusal := algebra.Try(func() { f = p.formOf(s.script(), d, allow, work) }); refusal != "" {
		return form{refusal: refusal}
	}
	return f
}

func (p *Prover) formOf(script *translate.Script, d depth, allow func(premise.Fact) bool, work *algebra.Work) form {
	transactions := script.Transactions(p.setting.Schema)
	f := form{text: transactions, outline: transactions, empty: true}
	base := &premise.Base{Schema: p.setting.Schema, Rules: p.rules, Allow: allow, Used: &f.used}
	for _, part := range script.Translate(base, p.checks, work) {
		if part.Rounds && p.setting.Tolerance == 0 {
			algebra.Refuse("the last bit of a sum may depend on the order of the rows")
		}
		q := part.Query
		if d != asWritten {
			q = p.rewrite(part, d, work)
		}
		printer := canon.New(part.Facts, work)
		printer.Checks = part.Checks
		outline := fmt.Sprintf("%q %d ", part.Role, len(part.Query.Out))
		f.text += outline + printer.Print(q) + ";"
		f.outline += outline
		f.shape += canon.Shape(q)
		f.empty = f.empty && rules.IsEmpty(q)
		f.overflows = append(f.overflows, part.Overflows...)
	}
	slices.Sort(f.overflows)
	return f
}

func (p *Prover) rewrite(part translate.Part, d depth, work *algebra.Work) *algebra.Query {
	q := part.Query
	context := rules.Context{Ordered: part.Ordered || part.Answer && p.setting.Comparison == snapshot.Ordered}
	if part.Answer && p.setting.Comparison == snapshot.Set {
		q = work.Select(q)
		q.Grouped, q.Keys = true, q.Out
	}
	n := &rules.Normalizer{Facts: part.Facts, Work: work}
	q = n.Normalize(q, context)
	switch {
	case part.OneRow && !infer.Unique(part.Facts, work, q), part.OnceEach && !infer.Unique(part.Facts, work, q, q.Out[0]):
		algebra.Refuse("the order in which rows are written may matter")
	case !part.Answer && !infer.Determined(part.Facts, work, q):
		algebra.Refuse("a write makes an open choice")
	case d == deep:
		q = n.Deepen(q, context)
	}
	return q
}
