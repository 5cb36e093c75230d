package diagnose

import "github.com/counterfactual-agent/cf/snapshot/sql/syntax"

// place is where one query is written otherwise than another. A mistake that the two show is mended
// there, and on a long query that rules out nearly every rewrite before it is parsed or run.
type place struct {
	sql string
	// Span holds every token that differs, and the whole conditions and values that those are part of.
	syntax.Span
	// around is the smallest select that holds the span.
	around syntax.Span
}

func placeOf(mine, theirs *side) place {
	a, b := mine.tokens, theirs.tokens
	head, tail := sharedEnds(a, b, sameToken)
	p := place{sql: mine.SQL, around: syntax.Span{End: len(mine.SQL)}}
	if p.End = len(mine.SQL); head > 0 {
		p.Pos = a[head-1].End
	}
	if tail > 0 {
		p.End = a[len(a)-tail].Pos
	}
	differing := p.Span
	for _, e := range mine.query.Exprs {
		if touches(e.Outer, differing) && (e.Kind != syntax.Binary || e.Op != "AND") {
			p.Span = syntax.Span{Pos: min(p.Pos, e.Outer.Pos), End: max(p.End, e.Outer.End)}
		}
	}
	for _, s := range mine.query.Selects {
		if inside(differing, s.Span) && inside(s.Span, p.around) {
			p.around = s.Span
		}
	}
	return p
}

// sharedEnds counts the items that two lists begin with alike, and those of the rest that they end with alike.
func sharedEnds[T any](a, b []T, same func(x, y T) bool) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && same(a[head], b[head]) {
		head++
	}
	for tail < shorter-head && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// changed returns the span that a rewrite replaces.
func (p place) changed(rewritten string) syntax.Span {
	head, tail := sharedEnds([]byte(p.sql), []byte(rewritten), func(x, y byte) bool { return x == y })
	return syntax.Span{Pos: head, End: len(p.sql) - tail}
}

// reaches reports whether a rewrite changes the place, or adds to its select: a condition may stand anywhere in WHERE.
// If strict, it must change nothing else.
func (p place) reaches(rewritten string, strict bool) bool {
	changed := p.changed(rewritten)
	return changed.Pos == changed.End && inside(changed, p.around) || inside(changed, p.Span) || !strict && touches(changed, p.Span)
}

func inside(a, b syntax.Span) bool  { return a.Pos >= b.Pos && a.End <= b.End }
func touches(a, b syntax.Span) bool { return a.Pos <= b.End && b.Pos <= a.End }

func sameToken(x, y syntax.Token) bool { return x.Text == y.Text }
