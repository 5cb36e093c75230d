package study

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// chooseFormats settles each column's format: from today's rows, else from its default, its parent,
// its type and its use. A format that the column's CHECKs refuse gives way to one that they accept.
func (s *Study) chooseFormats(guards map[*model.Table][]model.Guard) error {
	for _, t := range lists.Filter(s.model.Tables, (*model.Table).IsStored) {
		for _, c := range t.Columns {
			if err := s.chooseFormat(c); err != nil {
				return err
			}
		}
		s.fitFormatsToChecks(t, guards[t])
	}
	var columns []*model.Column
	for _, t := range s.model.Tables {
		columns = append(columns, t.Columns...)
		for _, k := range t.Parents {
			for i, child := range k.From {
				reconcile(child, k.To[i])
			}
		}
	}
	for _, c := range lists.Filter(columns, (*model.Column).IsParameter) {
		s.settleParameter(c, s.Rules[c.Name])
	}
	chooseYears(columns)
	return nil
}

var wideName = regexp.MustCompile(`(?i)(^|_)(ns|nanos?|nanoseconds|hash|snowflake)($|_)`)

func (s *Study) chooseFormat(c *model.Column) error {
	if c.IsRowID() {
		c.SetFormat(domain.Format{Kind: domain.Integer, Seen: true})
		return nil
	}
	p, err := s.Today.Profile(c.Declared, c.Table.Column(c.Declared) != nil)
	f := p.Format
	if p.Epoch != "" && (c.Hints.Uses.Is(function.Time) || s.layouts[c] != "" || facts.NamedLikeTime(c.Name, c.Declared)) {
		f = domain.Format{Kind: domain.Time, Layout: p.Epoch, Start: f.Start, Seen: true}
	}
	initial, _ := model.DefaultOf(s.Solver.Conn, c.Declared)
	if c.Stamp != "" {
		initial, _ = model.Evaluate(s.Solver.Conn, c.Stamp)
	}
	if !f.Seen {
		f = formatOfDefault(c, initial)
	}
	if f.Kind == domain.Blob && (c.Hints.Uses.Is(function.JSON) || domain.Declares(c.Declared, "json")) {
		isList := c.Hints.Uses.Has(domain.AsList) || strings.Contains(c.Declared.Default, "[")
		f = domain.Format{Kind: domain.JSON, Binary: true, List: isList, Seen: true}
	}
	if !f.Seen {
		f = s.guessFormat(c)
	}
	f.Wide = f.Wide || domain.Declares(c.Declared, "big", "int8", "64") || wideName.MatchString(c.Name)
	c.SetFormat(f)
	isUnconfirmed := !p.Format.Seen && f.Class() == value.KindText && (f.Kind == domain.JSON || f.Kind == domain.Time && !f.Seen)
	s.doubted[c] = s.DistrustsFormats && isUnconfirmed && !c.Linked
	if !initial.IsNull() && !strings.Contains(c.Declared.Default, "(") && f.Kind != domain.Time {
		c.Hints.Guesses = lists.Add(c.Hints.Guesses, initial)
	}
	return err
}

// formatOfDefault takes a date's layout, a document's shape or the use of blobs from the value that a new row gets.
func formatOfDefault(c *model.Column, v value.Value) domain.Format {
	if v.IsNull() || v.String() == "" {
		return domain.Format{}
	}
	affinity := c.Declared.Affinity
	if n, ok := domain.NumberOf(v); ok && affinity != schema.Text && affinity != schema.Blob {
		v = n
	}
	f := domain.FormatOf(c.Declared, []value.Value{v})
	sql := schema.Fold(cmp.Or(c.Stamp, c.Declared.Default))
	readsClock := strings.Contains(sql, "now") || strings.Contains(sql, "unixepoch") || strings.Contains(sql, "current_")
	if epoch := domain.EpochOf(v); epoch != "" && readsClock {
		f = domain.Format{Kind: domain.Time, Layout: epoch, Seen: true}
	}
	switch {
	case f.Kind == domain.Time && (affinity != schema.Integer || v.IsNumber()), f.Kind == domain.JSON, f.Kind == domain.Blob:
		f.Start = domain.StartAmong(f.Layout, []value.Value{v})
		return f
	}
	return domain.Format{}
}

// literalSorts counts what a column is compared with.
type literalSorts struct {
	numbers, texts int
	dates          []string
}

func sortLiterals(literals []value.Value) literalSorts {
	var sorts literalSorts
	for _, v := range literals {
		if _, ok := domain.NumberOf(v); ok {
			sorts.numbers++
		} else if p, _ := domain.PeriodOf(v.String()); p.IsDate || domain.LayoutOf(v.String()) != "" {
			sorts.dates = append(sorts.dates, v.String())
		} else if v.Kind() == value.KindText {
			sorts.texts++
		}
	}
	return sorts
}

// guessFormat goes by a column's type, its name and its use.
func (s *Study) guessFormat(c *model.Column) domain.Format {
	h, declared := &c.Hints, c.Declared
	met := sortLiterals(h.Literals)
	isText := declared.Affinity == schema.Text
	switch layout := s.rebuiltLayout(c); {
	case layout != "":
		return domain.Format{Kind: domain.Time, Layout: layout}
	case declared.Affinity == schema.Integer && slices.Contains(h.Layouts, domain.UnixLayout):
		return domain.Format{Kind: domain.Time, Layout: domain.UnixLayout}
	case declared.Affinity == schema.Integer:
		return domain.Format{Kind: domain.Integer}
	case declared.Affinity == schema.Real:
		return domain.Format{Kind: domain.Real}
	case h.Uses.Is(function.JSON) || domain.Declares(declared, "json"):
		isBinary := domain.Declares(declared, "blob") || domain.Declares(declared, "jsonb") && h.Uses.Is(function.JSONB)
		return domain.Format{Kind: domain.JSON, List: h.Uses.Has(domain.AsList), Binary: isBinary}
	case domain.Declares(declared, "blob") && !isText:
		return domain.Format{Kind: domain.Blob}
	case domain.Declares(declared, "bool") && met.texts == 0 && declared.Affinity == schema.Numeric:
		return domain.Format{Kind: domain.Integer, Flag: true}
	case len(met.dates) > 0 || h.Uses.Is(function.Time),
		facts.NamedLikeDate(c.Name, declared) && met.texts == 0 && (!isText || !meetsDigitDates(h)):
		return domain.Format{Kind: domain.Time, Layout: guessLayout(c, met.dates)}
	case isText && (h.Uses.Has(domain.AsNumber) || met.numbers > 0 && met.texts+len(h.Pieces)+len(h.Matches) == 0):
		return domain.Format{Kind: domain.Numeral}
	case isText:
		return domain.Format{Kind: domain.Text}
	}
	return domain.Format{Kind: guessKind(c, met), Untyped: isUntyped(c)}
}

// guessKind is for a column whose type says little.
func guessKind(c *model.Column, met literalSorts) domain.Kind {
	declared := c.Declared
	switch {
	case met.texts > 0 || c.Hints.Shapes():
		return domain.Text
	case domain.Declares(declared, "dec", "num", "money"):
		return domain.Real
	case declared.Affinity == schema.Numeric && !domain.Declares(declared, "str", "uuid", "enum"):
		return domain.Integer
	case c.Hints.Uses.Has(domain.AsNumber), met.numbers > 0, c.InKey, c.Linked:
		return domain.Integer
	}
	return domain.Text
}

// isUntyped reports whether nothing says what a column holds. The two ends of a foreign key hold the same.
func isUntyped(c *model.Column) bool {
	t := c.Table.Declared
	hasNoType := c.Declared.Type == "" || t.Strict && schema.Fold(c.Declared.Type) == "any"
	return hasNoType && !t.Virtual && !c.Linked && !c.Referenced
}

// rebuiltLayout returns the layout that a statement takes apart in a column, or in one that it is compared with, or "".
func (s *Study) rebuiltLayout(c *model.Column) string {
	if len(s.layouts) == 0 || c.Hints.Uses.Is(function.Time) {
		return ""
	}
	for _, other := range append([]*model.Column{c}, c.Class.Columns...) {
		f := domain.Format{Kind: domain.Time, Layout: s.layouts[other]}
		switch affinity := c.Declared.Affinity; {
		case f.Layout == "":
		case f.Layout == domain.CompactLayout && affinity != schema.Text && affinity != schema.Blob:
			return domain.CompactNumberLayout
		case f.IsNumber() && affinity != schema.Text && affinity != schema.Real, !f.IsNumber() && affinity != schema.Integer:
			return f.Layout
		}
	}
	return ""
}

// meetsDigitDates reports whether a column is compared with dates written like 201309.
func meetsDigitDates(h *domain.Hints) bool {
	const lastYear, monthAt = 9999, 5
	isLong := func(v value.Value) bool {
		n, ok := domain.NumberOf(v)
		return ok && n.Int() > lastYear
	}
	return slices.ContainsFunc(h.Literals, isLong) || slices.ContainsFunc(h.Pieces, func(p domain.Piece) bool { return p.At == monthAt })
}

func guessLayout(c *model.Column, dates []string) string {
	layout := time.DateOnly
	switch {
	case slices.Contains(c.Hints.Layouts, domain.FractionLayout) && schema.Fold(c.Declared.Type) != "date":
		layout = domain.FractionLayout
	case domain.Declares(c.Declared, "datetime", "timestamp"), strings.HasSuffix(schema.Fold(c.Name), "_at"):
		layout = time.DateTime
	case domain.Declares(c.Declared, "time"):
		layout = time.TimeOnly
	case slices.Contains(c.Hints.Layouts, time.DateTime) && !domain.Declares(c.Declared, "date"):
		layout = time.DateTime
	}
	for _, date := range dates {
		if own := domain.LayoutOf(date); own != "" && (len(own) > len(layout) || !strings.HasPrefix(layout, own)) {
			layout = own
		}
	}
	return layout
}

// reconcile lets a child hold its parent's values.
func reconcile(child, parent *model.Column) {
	own, theirs := child.Format(), parent.Format()
	numerals := domain.Format{Kind: domain.Numeral}
	switch {
	case own.IsQuantity() && theirs.IsQuantity():
	case own.IsQuantity() && (parent.Declared.Affinity == schema.Text || theirs.Kind == domain.Text):
		parent.SetFormat(numerals)
	case theirs.IsQuantity() && child.Declared.Affinity == schema.Text:
		child.SetFormat(numerals)
	default:
		child.SetFormat(theirs)
	}
}

// chooseYears gives the dates with no rows of their own a year near those that they are compared with, or else near the rest.
// It is the last change of formats, and renews each domain.
func chooseYears(columns []*model.Column) {
	var common time.Time
	for _, c := range columns {
		f := c.Format()
		if f.Kind == domain.Time {
			f.Start = startOf(c)
			common = cmp.Or(common, f.Start)
		}
		c.SetFormat(f)
	}
	for _, c := range columns {
		if f := c.Format(); f.Kind == domain.Time && f.Start.IsZero() {
			f.Start = common
			c.SetFormat(f)
		}
	}
}

func startOf(c *model.Column) time.Time {
	for _, other := range append([]*model.Column{c}, c.Class.Columns...) {
		if start := other.Format().Start; !start.IsZero() {
			return start
		}
		for _, v := range other.Hints.Literals {
			if t, ok := c.Format().Read(v); ok && t.Year() > 0 && (!v.IsNumber() || domain.EpochOf(v) != "") {
				return domain.StartIn(t.Year())
			}
			if p, ok := domain.PeriodOf(v.String()); ok {
				return domain.StartIn(p.Start.Year())
			}
		}
	}
	return time.Time{}
}
