package study

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

// fitFormatsToChecks replaces each guessed format that its column's checks refuse, if they accept another.
func (s *Study) fitFormatsToChecks(t *model.Table, guards []model.Guard) {
	own := map[*model.Column][]*model.Atom{}
	for _, guard := range guards {
		for _, a := range s.Solver.Checks(guard) {
			if c := a.Inputs[0].Column; len(a.Inputs) == 1 {
				own[c] = append(own[c], a)
			}
		}
	}
	for _, c := range t.Columns {
		if f := c.Format(); len(own[c]) > 0 && (!f.Seen || f.Kind == domain.JSON) {
			c.SetFormat(s.formatForChecks(c, own[c]))
		}
	}
}

// formatForChecks leaves the column with whichever format it tried last.
func (s *Study) formatForChecks(c *model.Column, checks []*model.Atom) domain.Format {
	guessed := c.Format()
	keeps := func(v value.Value) bool {
		v, ok := c.Fit(v)
		return ok && model.AllHold(checks, v)
	}
	keepsOrdinary := func() bool { return keeps(c.Ordinary(0)) && keeps(c.Ordinary(1)) }
	if keepsOrdinary() || slices.ContainsFunc(c.Hints.Literals, keeps) {
		return guessed
	}
	others := s.otherFormats(c)
	for _, f := range others {
		c.SetFormat(f)
		if keepsOrdinary() {
			return f
		}
	}
	for _, f := range append([]domain.Format{guessed}, others...) {
		c.SetFormat(f)
		// That some odd number keeps the checks does not make a number of a text or a blob.
		if f.IsNumber() == guessed.IsNumber() && slices.ContainsFunc(c.Domain().Around(c.Hints), keeps) {
			return f
		}
	}
	return guessed
}

// otherFormats lists the formats that a column's affinity leaves room for.
func (s *Study) otherFormats(c *model.Column) []domain.Format {
	h, affinity := &c.Hints, c.Declared.Affinity
	epochs := []domain.Format{{Kind: domain.Time, Layout: domain.UnixLayout}, {Kind: domain.Time, Layout: domain.MilliLayout}}
	if affinity == schema.Integer || affinity == schema.Real {
		return epochs
	}
	var formats []domain.Format
	if h.Uses.Is(function.JSON) {
		formats = []domain.Format{{Kind: domain.JSON}, {Kind: domain.JSON, List: true}}
		if affinity != schema.Text {
			formats = append(formats, domain.Format{Kind: domain.JSON, Binary: true}, domain.Format{Kind: domain.JSON, Binary: true, List: true})
		}
	}
	if affinity != schema.Text {
		formats = slices.Concat(formats, []domain.Format{{Kind: domain.Integer}, {Kind: domain.Real}}, epochs)
	}
	if h.Uses.Is(function.Time) || s.layouts[c] != "" || len(h.Patterns) > 0 && facts.NamedLikeDate(c.Name, c.Declared) {
		for _, layout := range slices.Concat(h.Layouts, domain.TextLayouts, []string{domain.CompactLayout}) {
			if f := (domain.Format{Kind: domain.Time, Layout: layout, Seen: true}); layout != "" && !f.IsNumber() {
				formats = append(formats, f)
			}
		}
	}
	return formats
}

// applyChecks limits a table's values to those that its CHECKs and triggers allow.
func (s *Study) applyChecks(t *model.Table, guards []model.Guard) {
	for _, guard := range guards {
		for _, a := range s.Solver.Checks(guard) {
			switch c := a.Inputs[0].Column; {
			case !guard.Always:
				t.InsertChecks = append(t.InsertChecks, a)
			case len(a.Inputs) == 1:
				c.Checks = append(c.Checks, a)
			default:
				t.Checks = append(t.Checks, a)
			}
		}
	}
	for _, k := range t.Parents {
		for i, c := range k.From {
			inheritChecks(c, k.To[i])
		}
	}
	for _, c := range t.Columns {
		onInsert := lists.Filter(t.InsertChecks, func(a *model.Atom) bool { return len(a.Inputs) == 1 && a.Inputs[0].Column == c })
		if conditions := slices.Concat(c.Checks, onInsert); len(conditions) > 0 || c.Listed != nil {
			s.restrict(c, conditions)
		}
	}
	for _, a := range slices.Concat(t.Checks, t.InsertChecks) {
		s.Solver.Solve(a)
	}
}

// inheritChecks holds a child to its parent's checks. One with none of its own takes the parent's values too.
func inheritChecks(child, parent *model.Column) {
	if child == parent {
		return
	}
	if parent.Template != nil && len(child.Checks) == 0 && len(parent.Checks) > 0 {
		child.SetFormat(parent.Format())
		child.Only, child.Template = parent.Only, parent.Template
	}
	child.Checks = append(child.Checks, parent.Checks...)
}

// restrict drops the values that a column's checks refuse. Its ordinary values must keep the given conditions.
func (s *Study) restrict(c *model.Column, conditions []*model.Atom) {
	for _, a := range conditions {
		if s.Solver.Computes(a) && !a.Holds(c.Ordinary(0)) {
			s.Solver.Solve(a) // That adds its solutions to the pool.
		}
	}
	c.Nullable = c.Nullable && c.Allows(value.Value{})
	c.Pool = lists.Filter(c.Pool, c.Allows)
	c.Relaxed = lists.Filter(c.Relaxed, c.Allows)
	isValid := func(v value.Value) bool { return c.Allows(v) && model.AllHold(conditions, v) }
	var ordinary []value.Value
	for k := range domain.PlainValues {
		ordinary = lists.Add(ordinary, c.Ordinary(k))
	}
	if lists.All(ordinary, isValid) {
		return
	}
	only := lists.Filter(lists.Distinct(append(ordinary, c.Pool...)), isValid)
	if len(only) == 0 && c.Listed == nil && !c.Format().IsQuantity() {
		only = composed(c, conditions)
	}
	if len(only) == 0 {
		c.Only = c.Relaxed
	} else {
		c.Only = only
		extend(c, isValid)
	}
	// SQLite must then see the rows, even if no statement does, to refuse them.
	s.model.LoadAll = s.model.LoadAll || !model.AllHold(c.Checks, c.Ordinary(0))
}

// composed returns a value that keeps the conditions, if one can be composed, and gives the column its format.
func composed(c *model.Column, conditions []*model.Atom) []value.Value {
	v, ok := solve.Compose(c, conditions)
	if !ok {
		return nil
	}
	if !c.Has(v) {
		f := domain.Format{Kind: domain.Text, Seen: true}
		if v.Kind() == value.KindBlob {
			f.Kind = domain.Blob
		}
		c.SetFormat(f)
		c.Pool, c.Relaxed = nil, nil
	}
	return []value.Value{v}
}

// extend adds values like the first that a column is limited to, so that a key can have many.
func extend(c *model.Column, isValid func(value.Value) bool) {
	c.Template = nil
	if c.Listed != nil || c.Format().Kind == domain.Time {
		return
	}
	accepts := func(v value.Value) bool {
		v, ok := c.Fit(v)
		return ok && isValid(v)
	}
	t := domain.NewTemplate(c.Only[0], accepts)
	if t == nil {
		return
	}
	for k := 1; k < domain.PlainValues; k++ {
		if v, ok := c.Fit(t.Value(k)); ok && isValid(v) {
			c.Only = lists.Add(c.Only, v)
		}
	}
	if accepts(t.Value(len(c.Only))) {
		c.Template = t
	}
}
