package study

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// typeFormats holds the format of each type that a rule for a parameter may name.
var typeFormats = map[string]domain.Format{
	"integer":   {Kind: domain.Integer},
	"real":      {Kind: domain.Real},
	"text":      {Kind: domain.Text},
	"blob":      {Kind: domain.Blob},
	"json":      {Kind: domain.JSON},
	"boolean":   {Kind: domain.Integer, Flag: true},
	"date":      {Kind: domain.Time, Layout: time.DateOnly},
	"timestamp": {Kind: domain.Time, Layout: time.DateTime},
}

// readConfig returns the checks on a table of parameters, each as a query over one row of them.
func (s *Study) readConfig(t *model.Table) []model.Guard {
	var guards []model.Guard
	for _, c := range t.Columns {
		rule := s.Rules[c.Name]
		if rule.Check == "" {
			continue
		}
		if q, err := syntax.Parse("SELECT 1 FROM ("+rowOfParameters(t)+") WHERE ("+rule.Condition()+"\n)", s.model.Schema); err == nil {
			guards = append(guards, model.Guard{Query: q, Always: true})
			s.readHints(q)
		}
	}
	return guards
}

func rowOfParameters(t *model.Table) string {
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, ":"+c.Name+" AS "+schema.Quote(c.Name))
	}
	return "SELECT " + strings.Join(columns, ", ")
}

// readPlace notes what the place of a parameter says about it.
func (s *Study) readPlace(e *syntax.Expr, c *model.Column) {
	h := &c.Hints
	if e.Clause == syntax.InLimit {
		h.Uses |= domain.InLimit
	}
	for ; e.Parent != nil && (e.Parent.Kind == syntax.Cast || e.Parent.Kind == syntax.Collate); e = e.Parent {
		if e.Parent.Kind == syntax.Cast {
			s.readCast(c, e.Parent.Name)
		}
	}
	if facts.IsCondition(e) {
		h.Uses |= domain.As(function.Truth)
	}
	parent := e.Parent
	if parent == nil {
		return
	}
	if isTestedForNull(e) {
		h.Uses |= domain.InNullTest
	}
	if parent.Kind == syntax.Between || slices.Contains([]string{"<", "<=", ">", ">="}, parent.Op) {
		h.Uses |= domain.InRange
	}
}

func isTestedForNull(e *syntax.Expr) bool {
	p := e.Parent
	return p != nil && (p.Kind == syntax.IsNull || p.Op == "IS" || p.Is(function.Defaults) && p.Args[len(p.Args)-1] != e)
}

func (s *Study) readCast(c *model.Column, name string) {
	affinity := schema.AffinityOf(name)
	if strings.Contains(name, "bool") {
		s.cast[c] = typeFormats["boolean"]
	} else if affinity == schema.Real || affinity == schema.Text || affinity == schema.Blob {
		s.cast[c] = typeFormats[strings.ToLower(string(affinity))]
	}
}

// storedMet returns the columns of the database whose values a parameter can take after.
// A document counts only as a whole, and the input of an expression only if the result is of its sort.
func (s *Study) storedMet(c *model.Column) []meeting {
	computed, isKnown := s.computed[c]
	return lists.Filter(s.met[c], func(m meeting) bool {
		f := m.Format()
		switch {
		case m.IsParameter(), m.isMember():
			return false
		case m.whole:
			return true
		case isKnown:
			return isLike(f, computed)
		case c.Hints.Uses.Has(domain.AsNumber):
			return f.IsNumber() || f.Kind == domain.Numeral
		case c.Hints.Uses.Is(function.Time):
			return strings.HasPrefix(f.Layout, time.DateOnly) || f.Layout == time.TimeOnly
		}
		return true
	})
}

func (m meeting) isMember() bool { return !m.whole && m.Format().Kind == domain.JSON }

// settleParameter gives a parameter the type and format of what it meets, within its rule.
func (s *Study) settleParameter(c *model.Column, rule assume.Parameter) {
	uses, met := c.Hints.Uses, s.storedMet(c)
	if len(met) > 0 && !uses.Has(domain.InLimit) {
		c.Meets = met[0].Column
	}
	f := s.guessParameter(c)
	if typed, ok := typeFormats[rule.Type]; ok {
		if !hasType(f, rule.Type) {
			typed.Start = f.Start
			f = typed
		}
		f.Untyped = false
		f.Fractions = f.Fractions && f.Kind != domain.Integer
	}
	f.Seen = true
	c.SetFormat(f)
	if c.Meets != nil && (c.Meets.Format().Kind != f.Kind || c.Meets.Format().Layout != f.Layout || c.Meets.Format().Binary != f.Binary) {
		c.Meets = nil
	}
	meetsNull := c.Table.Role == model.Scalars && !uses.Has(domain.InLimit) &&
		slices.ContainsFunc(met, func(m meeting) bool { return m.Nullable })
	c.Nullable = uses.Has(domain.InNullTest) || meetsNull
	if rule.Nullable != nil {
		c.Nullable = *rule.Nullable
	}
	listValues(c, rule.Values)
}

// mayBeLeftOut reports whether a column is a parameter that no statement expects to be NULL, and that a caller can still make so.
func (s *Study) mayBeLeftOut(c *model.Column) bool {
	_, hasRule := s.Rules[c.Name]
	isFree := !hasRule && !s.required[c] && !c.Hints.Uses.Has(domain.InLimit|domain.InSearch)
	return s.NullParameters && c.Table.Role == model.Scalars && !c.Nullable && isFree
}

// listValues limits a parameter to the values of its rule, if that has any.
func listValues(c *model.Column, values []value.Argument) {
	for _, a := range values {
		if a.List == nil {
			c.Listed = lists.Add(c.Listed, a.Value)
		}
		c.Listed = lists.Add(c.Listed, a.List...)
	}
	if lists.All(values, func(a value.Argument) bool { return a.List != nil }) {
		c.Lists = values
	}
	if c.Listed != nil {
		c.Nullable = slices.ContainsFunc(c.Listed, value.Value.IsNull)
		c.Only = lists.Filter(c.Listed, func(v value.Value) bool { return !v.IsNull() || len(c.Listed) == 1 })
		c.Hints.Literals = append(c.Hints.Literals, c.Only...)
	}
}

// hasType reports whether a format is already of the type that a rule names.
func hasType(f domain.Format, name string) bool {
	switch name {
	case "text":
		return f.Class() == value.KindText
	case "integer":
		return f.Class() == value.KindInteger
	case "timestamp":
		return f.Kind == domain.Time && strings.Contains(f.Layout, ":")
	}
	typed := typeFormats[name]
	return f.Kind == typed.Kind && f.Layout == typed.Layout && f.Flag == typed.Flag
}

// guessParameter goes by what a parameter is an argument of, and else by what it meets.
func (s *Study) guessParameter(c *model.Column) domain.Format {
	h := &c.Hints
	meets := func(kind domain.Kind) bool { return c.Meets != nil && c.Meets.Format().Kind == kind }
	switch {
	case h.Uses.Has(domain.InLimit), h.Uses.Is(function.Integer) && !meets(domain.Integer) && !meets(domain.Real):
		return domain.Format{Kind: domain.Integer}
	case h.Uses.Is(function.JSON):
		return domain.Format{Kind: domain.JSON, List: h.ReadsList()}
	case h.Uses.Has(domain.As(function.Modifier) | domain.As(function.Path) | domain.InSearch),
		h.Uses.Is(function.Pattern) && !meets(domain.Text):
		return domain.Format{Kind: domain.Text}
	case s.periods[c]:
		return s.computed[c]
	case slices.Contains(h.Layouts, domain.UnixLayout):
		return domain.Format{Kind: domain.Time, Layout: domain.UnixLayout}
	case h.Uses.Is(function.Time) && !meets(domain.Time):
		return domain.Format{Kind: domain.Time, Layout: time.DateTime}
	case s.layouts[c] != "" && !meets(domain.Time):
		return domain.Format{Kind: domain.Time, Layout: s.layouts[c]}
	case c.Meets != nil:
		f := c.Meets.Format()
		f.Fractions = f.Fractions || f.Kind == domain.Integer && h.Uses.Has(domain.AsFraction) && !h.Uses.Is(function.Integer)
		return f
	}
	if f, ok := s.cast[c]; ok {
		return f
	}
	if f, ok := s.computed[c]; ok {
		return f
	}
	return s.guessFreeParameter(c)
}

// guessFreeParameter is for one that meets no column.
func (s *Study) guessFreeParameter(c *model.Column) domain.Format {
	h := &c.Hints
	meetsNumbers := slices.ContainsFunc(h.Literals, value.Value.IsNumber)
	if h.Uses.Is(function.Truth) && !meetsNumbers {
		return typeFormats["boolean"]
	}
	for _, v := range h.Literals {
		if layout := domain.LayoutOf(v.String()); layout != "" {
			return domain.Format{Kind: domain.Time, Layout: layout}
		}
	}
	if meetsNumbers || h.Uses.Has(domain.AsNumber) {
		meetsFraction := slices.ContainsFunc(h.Literals, func(v value.Value) bool { return v.Kind() == value.KindReal })
		return domain.Format{Kind: domain.Integer, Fractions: meetsFraction || h.Uses.Has(domain.AsNumber)}
	}
	for _, m := range s.met[c] {
		if m.isMember() {
			return domain.Format{Kind: domain.Text, Untyped: true}
		}
		if m.Format().Seen {
			return m.Format()
		}
	}
	return domain.Format{Kind: domain.Text}
}

// offerForPlace adds the values that matter for the place where a parameter stands.
func (s *Study) offerForPlace(c *model.Column) {
	limitTo := func(texts ...string) {
		c.Pool, c.Only = nil, textValues(texts...)
		c.Listed = c.Only
	}
	uses := c.Hints.Uses
	switch {
	case c.Listed != nil:
		return
	case uses.Has(domain.InLimit):
		c.Pool = slices.DeleteFunc(c.Pool, func(v value.Value) bool { return v.Int() < 0 })
		c.Offer(value.Integer(1), value.Integer(0), value.Integer(2), value.Integer(10))
	case uses.Is(function.Modifier):
		modifiers := []string{"-1 day", "+1 day", "-1 month", "-1 hour"}
		for _, v := range c.Hints.Literals {
			modifiers = lists.Add(modifiers, v.String())
		}
		limitTo(modifiers...)
	case uses.Has(domain.InSearch):
		limitTo(domain.SearchWords[:2]...)
	case uses.Is(function.Pattern):
		own := []rune(c.Ordinary(0).String() + "a")
		first, last := string(own[0]), string(own[max(0, len(own)-2)])
		c.Offer(textValues("%", "_", "", first, first+"%", "%"+last, `\`)...)
	case uses.Is(function.Truth) && c.Format().Kind == domain.Integer:
		c.Offer(value.Integer(0), value.Integer(1))
	}
	// A rule that gives a type settles the layout too.
	if c.Listed == nil && s.Rules[c.Name].Type == "" && !s.periods[c] && uses.Has(domain.As(function.Time)|domain.InRange) {
		c.Pool = append(c.Pool, otherLayouts(c)...)
	}
}

// otherLayouts returns times as a caller may send them where the column has another layout: a
// date for a timestamp, or with a T if the statement reads the parameter through a date function.
func otherLayouts(c *model.Column) []value.Value {
	if !strings.HasPrefix(c.Format().Layout, time.DateOnly) {
		return nil
	}
	var others []string
	for k := range 2 {
		t, _ := c.Format().Read(c.Ordinary(k))
		others = append(others, t.Format(time.DateOnly))
		if c.Hints.Uses.Is(function.Time) {
			others = append(others, t.Format("2006-01-02T15:04:05"), t.Format(time.DateTime))
		}
	}
	return textValues(others...)
}

func textValues(texts ...string) []value.Value {
	values := make([]value.Value, len(texts))
	for i, text := range texts {
		values[i] = value.Text(text)
	}
	return values
}
