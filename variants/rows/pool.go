package rows

import (
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// fillPools turns the hints of each column, and of its kin, into values on and around every boundary.
func (m *model) fillPools(queries []*syntax.Query) {
	// A constant that only some of the queries have is the likeliest to part them, so it comes first.
	uses := map[string]int{}
	for _, q := range queries {
		own := map[string]bool{}
		for _, e := range q.Exprs {
			if text := e.Value.String(); e.Kind == syntax.Literal && !own[text] {
				own[text], uses[text] = true, uses[text]+1
			}
		}
	}
	rarestFirst := func(a, b sandbox.Value) int { return uses[a.String()] - uses[b.String()] }
	shared := map[*[]*column]hints{}
	for _, t := range m.tables {
		for _, c := range t.columns {
			slices.SortStableFunc(c.hints.literals, rarestFirst)
			slices.SortStableFunc(c.hints.pieces, func(a, b piece) int { return uses[a.text] - uses[b.text] })
		}
	}
	for _, t := range m.tables {
		for _, c := range t.columns {
			all, known := shared[c.kin]
			for i := 0; i < len(*c.kin) && !known; i++ {
				all.merge((*c.kin)[i].hints)
			}
			shared[c.kin] = all
			h := hints{cuts: c.hints.cuts, shifts: c.hints.shifts, divided: c.hints.divided}
			h.merge(c.hints)
			h.merge(all)
			if c.fillPool(h); t.role != stored {
				c.offerForParameter()
			}
			c.pool = distinct(c.pool)
		}
	}
}

// merge takes over what another column's hints say about values.
func (h *hints) merge(other hints) {
	h.literals = distinct(slices.Concat(h.literals, thin(distinct(slices.Concat(other.literals, other.guesses)))))
	h.patterns, h.pieces = distinct(slices.Concat(h.patterns, thin(other.patterns))), distinct(slices.Concat(h.pieces, thin(other.pieces)))
	h.lengths, h.trimmed, h.monthly = appendNew(h.lengths, other.lengths...), h.trimmed || other.trimmed, h.monthly || other.monthly
}

// thin keeps the first and the last entries of a long list.
func thin[T any](list []T) []T {
	if len(list) <= maxConstants {
		return list
	}
	return slices.Concat(list[:maxConstants/2], list[len(list)-maxConstants/2:])
}

func (c *column) offer(values ...sandbox.Value) {
	for _, v := range values {
		if fitted, ok := c.fit(v); ok && !v.IsNull() {
			c.pool = append(c.pool, fitted)
		}
	}
}

func (c *column) fillPool(h hints) {
	texts := textsFor(h, c.invent(0).String())
	switch c.format.kind {
	case dateKind:
		for _, t := range instantsFor(h, c.format.first()) {
			c.offer(c.format.date(t))
		}
		for _, v := range h.literals {
			if t, ok := c.format.instant(v); ok {
				c.offer(v, c.format.date(t.AddDate(0, 0, -1)), c.format.date(t.AddDate(0, 0, 1)))
			}
		}
		for _, v := range texts {
			if _, ok := c.format.instant(v); ok {
				c.offer(v)
			}
		}
	case jsonKind:
		c.offer(c.documentsFor(h)...)
	case textKind:
		c.offer(texts...)
		c.offer(numbersFor(h, false)...)
	default:
		c.offer(numbersFor(h, c.format.kind == realKind || c.format.fractions)...)
		if c.format.kind == blobKind || len(h.patterns)+len(h.pieces)+len(h.lengths) > 0 {
			c.offer(h.literals...)
			c.offer(texts...)
		}
	}
	switch {
	case !c.takesOtherText():
	case c.format.kind == dateKind:
		c.relaxed = otherLayouts(c.format, append(distinct(slices.Clone(c.pool)), c.invent(0), c.invent(1)))
	default:
		for _, v := range append(texts, sandbox.Text(c.Name+" A")) {
			if _, numeric := numberOf(v); !numeric {
				c.relaxed = appendNew(c.relaxed, v)
			}
		}
	}
}

// takesOtherText reports whether today's data leaves room for text outside the column's usual format:
// the column holds some already, or it has no rows and its type does not settle the format.
func (c *column) takesOtherText() bool {
	switch f := c.format; f.kind {
	case numeralKind:
		return f.mixed || !f.seen && !c.linked
	case dateKind:
		return !f.seen && c.Affinity != schema.Integer && schema.Fold(c.Type) != "date"
	default:
		return f.mixed
	}
}

func numbersFor(h hints, fractions bool) []sandbox.Value {
	var numbers []sandbox.Value
	for _, v := range h.literals {
		n, ok := numberOf(v)
		if !ok {
			continue
		}
		numbers = append(numbers, v, add(n, 1), add(n, -1))
		for step := 2.0; h.divided && step <= 12 && len(numbers) < maxConstants; step++ {
			numbers = append(numbers, add(n, step))
		}
		if f := n.Float(); f != math.Trunc(f) {
			numbers = append(numbers, tidy(math.Floor(f)), tidy(math.Ceil(f)), tidy(f*1.01), tidy(f*0.99), tidy(f/2))
		} else if fractions {
			numbers = append(numbers, add(n, 0.5), add(n, -0.5))
		}
	}
	return numbers
}

// textsFor returns the texts that the hints ask for, each with its near misses.
func textsFor(h hints, ordinary string) []sandbox.Value {
	var texts []string
	for _, v := range h.literals {
		if text := v.String(); v.IsNumber() {
			texts = append(texts, text)
		} else if v.Kind() == sandbox.KindText {
			texts = append(texts, text, otherCase(text), text+"x")
		}
	}
	for i, text := range h.patterns {
		texts = append(texts, text, otherCase(text), "x"+text, text+"x")
		for _, other := range h.patterns[max(0, i-12):i] {
			if !strings.Contains(text, other) && !strings.Contains(other, text) && len(texts) < maxConstants {
				texts = appendNew(texts, other+text, text+other)
			}
		}
	}
	// Pieces are laid over each other, so that one text can meet several conditions.
	bases := []string{"", ordinary}
	for _, v := range h.literals[:min(len(h.literals), 4)] {
		bases = append(bases, v.String())
	}
	bases = appendNew(bases, h.patterns[:min(len(h.patterns), 1)]...)
	for _, p := range h.pieces {
		for _, base := range bases[:min(len(bases), 16)] {
			bases = appendNew(bases, overlay(base, p))
			for _, step := range []int{1, 9} {
				texts = appendNew(texts, overlay(base, piece{p.at, nudge(sandbox.Text(p.text), step).String()}))
			}
		}
		texts = appendNew(texts, overlay("", p)+"01")
	}
	if len(h.pieces) > 0 {
		texts = appendNew(texts, bases[2:]...)
	}
	for _, n := range h.lengths {
		for length := max(0, n-1); length <= min(n+1, longestText); length++ {
			texts = appendNew(texts, strings.Repeat("a", length), strings.Repeat("1", length), strings.Repeat("A", length))
		}
	}
	for _, n := range h.cuts {
		if n < longestText {
			texts = appendNew(texts, strings.Repeat("abcdefghij", n/10+1)[:n+1])
		}
	}
	if h.trimmed {
		texts = append(texts, ordinary)
		for _, text := range texts[:min(len(texts), 4)] {
			texts = appendNew(texts, " "+text, text+" ")
		}
	}
	texts = distinct(texts)
	values := make([]sandbox.Value, len(texts))
	for i, text := range texts {
		values[i] = sandbox.Text(text)
	}
	return values
}

func otherCase(text string) string {
	if upper := strings.ToUpper(text); upper != text {
		return upper
	}
	return strings.ToLower(text)
}

func overlay(base string, p piece) string {
	const farthest = 1000
	text, part := []rune(base), []rune(p.text)
	if p.at < 0 {
		return base + p.text + strings.Repeat("1", min(farthest, max(0, -p.at-len(part))))
	}
	at := min(max(p.at-1, 0), farthest)
	for len(text) < at+len(part) {
		text = append(text, '1')
	}
	copy(text[at:], part)
	return string(text)
}
