package prove

import (
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

// maxBytes bounds what is parsed.
const maxBytes = 64 << 10

// Statement is a statement that is normalised at most once, however many it is matched against.
type Statement struct {
	prover *Prover
	script func() *translate.Script
	forms  [deep + 1]func() form
	// withoutDoubts is the same statement, with no use of a declaration that is already broken.
	withoutDoubts func() *Statement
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
	s.withoutDoubts = sync.OnceValue(func() *Statement {
		return p.statement(script, func(f premise.Fact) bool { return !p.doubts(f) })
	})
	return s
}

func (p *Prover) statement(script func() *translate.Script, allow func(premise.Fact) bool) *Statement {
	s := &Statement{prover: p, script: script}
	for d := range s.forms {
		s.forms[d] = sync.OnceValue(func() form { return s.normalize(depth(d), allow) })
	}
	return s
}

// Matches reports whether the candidate is proved to agree with s, the reference. Both must come from one prover.
func (s *Statement) Matches(candidate *Statement) bool {
	_, proved := s.trustedFacts(candidate)
	return proved
}

// Prove is Matches, with what the proof relies on. If there is no proof, it logs why.
func (s *Statement) Prove(candidate *Statement) (Proof, bool) {
	needed, proved := s.trustedFacts(candidate)
	if !proved {
		zerolog.Ctx(s.prover.ctx).Debug().Str("reason", s.obstacle(candidate)).Msg("no proof")
		return Proof{}, false
	}
	reliesOn := []string{}
	for _, f := range needed {
		reliesOn = append(reliesOn, f.String())
	}
	if !s.overflowsWith(candidate) {
		for _, call := range s.forms[basic]().overflows {
			reliesOn = append(reliesOn, call+" does not overflow")
		}
	}
	slices.Sort(reliesOn)
	return Proof{ReliesOn: slices.Compact(reliesOn)}, true
}

// overflowsWith reports whether the two overflow on the same states. A rule may change which rows a sum is
// computed for, and in which parts, so that is known only where none was needed.
func (s *Statement) overflowsWith(candidate *Statement) bool {
	mine, theirs := s.forms[basic]().overflows, candidate.forms[basic]().overflows
	return slices.Equal(mine, theirs) && (len(mine) == 0 || s.forms[asWritten]().matches(candidate.forms[asWritten]()))
}

// obstacle says why there is no proof.
func (s *Statement) obstacle(candidate *Statement) string {
	reference, other := s.forms[basic](), candidate.forms[basic]()
	_, matched := s.matchingDepth(candidate)
	switch {
	case reference.refusal != "":
		return "the reference: " + string(reference.refusal)
	case other.refusal != "":
		return "the candidate: " + string(other.refusal)
	case matched:
		return "it would rely on a declaration that today's rows or the schema break"
	case reference.text == other.text:
		return "only the candidate may overflow"
	}
	return "the normal forms differ"
}

// Empty reports whether the statement is proved to return no row, and to change none, on any valid state.
func (s *Statement) Empty() bool {
	return s.forms[basic]().empty && s.withoutDoubts().forms[basic]().empty
}

// matchingDepth returns the depth at which the two have one form.
func (s *Statement) matchingDepth(candidate *Statement) (_ depth, found bool) {
	for d := basic; d <= deep; d++ {
		if s.prover != candidate.prover || s.forms[d]().text == "" {
			break
		}
		a, b := s.forms[d](), candidate.forms[d]()
		if a.matches(b) {
			return d, true
		}
		if b.text == "" || a.outline != b.outline || a.shape == b.shape {
			break
		}
	}
	return 0, false
}
