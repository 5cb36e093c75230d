package prove

import (
	"fmt"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/canon"
	"github.com/counterfactual-agent/cf/variants/prove/internal/facts"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
	"github.com/counterfactual-agent/cf/variants/prove/internal/rules"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

const (
	// maxBytes bounds what is parsed.
	maxBytes = 64 << 10
	// budget and deepBudget bound the two normalisations, in nodes visited or built.
	budget, deepBudget = 100_000, 15_000
)

// Statement is a statement that is normalised at most once, however many it is matched against.
type Statement struct {
	prover *Prover
	script func() *translate.Script
	// forms holds the first normal form, and the second, which is made only if the first does not match.
	forms [2]func() form
	// wary is the same statement, with no trust in the type of a column that may hold others.
	wary func() *Statement
}

// form is a normal form. Its text is "" if the prover gave up.
type form struct {
	text string
	// outline is what no rule changes, and shape how the tables are joined, grouped and nested.
	// The second form changes only shapes, so it is of no use where outlines differ or shapes agree.
	outline, shape string
	// overflows holds the functions that can fail in it, because an integer overflows.
	overflows translate.Overflows
	// empty is set if it has no rows on any state.
	empty bool
	used  []facts.Fact
	// spent is the work that it took.
	spent int
	// refusal says why the prover gave up.
	refusal error
}

// Statement prepares a statement. Nothing is done until it is first matched.
func (p *Prover) Statement(sql string) *Statement {
	script := sync.OnceValue(func() *translate.Script {
		if len(sql) > maxBytes || p.setting.Schema == nil {
			algebra.Refuse("the statement is too long, or there is no schema")
		}
		return translate.Parse(syntax.ForSQLite(sql))
	})
	s := p.statement(script, nil)
	s.wary = sync.OnceValue(func() *Statement {
		return p.statement(script, func(f facts.Fact) bool { return !p.doubts(f) })
	})
	return s
}

func (p *Prover) statement(script func() *translate.Script, allow func(facts.Fact) bool) *Statement {
	s := &Statement{prover: p, script: script}
	for depth := range s.forms {
		s.forms[depth] = sync.OnceValue(func() form { return s.normalize(depth, allow) })
	}
	return s
}

// Matches reports whether the candidate is proved to agree with s, the reference. Both must come from one prover.
func (s *Statement) Matches(candidate *Statement) bool {
	_, proved := s.Prove(candidate)
	return proved
}

// Empty reports whether the statement is proved to return no row, and to change none, on any valid state.
func (s *Statement) Empty() bool { return s.forms[0]().empty && s.wary().forms[0]().empty }

// depth returns the normal form in which the two match, or -1.
func (s *Statement) depth(candidate *Statement) int {
	for depth := range s.forms {
		if s.prover != candidate.prover || s.forms[depth]().text == "" {
			break
		}
		a, b := s.forms[depth](), candidate.forms[depth]()
		if a.matches(b) {
			return depth
		}
		if b.text == "" || a.outline != b.outline || a.shape == b.shape {
			break
		}
	}
	return -1
}

func (f form) matches(candidate form) bool {
	return f.text != "" && f.text == candidate.text && candidate.overflows&^f.overflows == 0
}

// normalize uses the facts that allow accepts, or all if it is nil.
func (s *Statement) normalize(depth int, allow func(facts.Fact) bool) (f form) {
	p, granted := s.prover, []int{budget, deepBudget}[depth]
	work := &algebra.Work{Left: granted}
	defer func() {
		// A fault of the prover, like a refusal, only costs a proof.
		if cause := recover(); cause != nil {
			f = form{refusal: refusal(cause)}
		}
		f.spent = granted - work.Left
	}()
	base := &facts.Base{Schema: p.setting.Schema, Rules: p.rules, Allow: allow, Used: &f.used}
	f.empty = true
	for _, part := range s.script().Translate(base, &p.definitions, work) {
		if part.Rounds && p.setting.Tolerance == 0 {
			algebra.Refuse("the last bit of a sum may depend on the order of the rows")
		}
		outline := fmt.Sprintf("%q %d ", part.Role, len(part.Query.Out))
		q := p.rewrite(part, depth, work)
		speller := canon.New(part.Facts, work)
		speller.Checks = part.Checks
		f.text += outline + speller.Spell(q) + ";"
		f.empty = f.empty && rules.IsEmpty(q)
		f.outline, f.shape, f.overflows = f.outline+outline, f.shape+canon.Shape(q), f.overflows|part.Overflows
	}
	return f
}

func refusal(cause any) error {
	if reason, ok := cause.(algebra.Refusal); ok {
		return reason
	}
	return fmt.Errorf("fault: %v", cause)
}

func (p *Prover) rewrite(part translate.Part, depth int, work *algebra.Work) *algebra.Query {
	q, context := part.Query, rules.Context{Ordered: part.Ordered || part.Answer && p.setting.Comparison == snapshot.Ordered}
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
	case depth > 0:
		q = n.Deepen(q, context)
	}
	return q
}
