package align

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// Gained is a parameter that only the new version of a statement has.
type Gained struct {
	Name string
	// Values holds SQL for those under which the statement may behave as it did, the likeliest first.
	// The value "" is an empty list.
	Values []string
	// Fills is the new column that the parameter is stored in, or nil.
	Fills *schema.Column
	// Picks is the new column that it is compared with, if the values of that in the old rows are unknown.
	Picks *schema.Column
}

// GainedParameters lists the parameters that an edit added. The two versions must have paired parameters.
func GainedParameters(before, after Version) []Gained {
	var gained []Gained
	had := syntax.Placeholders(before.SQL)
	for _, p := range syntax.Placeholders(after.SQL) {
		if !slices.ContainsFunc(had, func(old syntax.Placeholder) bool { return old.Name == p.Name }) {
			gained = append(gained, Gained{Name: p.Name})
		}
	}
	q, err := syntax.Parse(after.SQL, after.Schema)
	if err != nil || len(gained) == 0 {
		return gained
	}
	replaced, roots, displaced := constantsOf(before), rootMeetings(q), displacedParameters(before, after)
	for i := range gained {
		g := &gained[i]
		var byUse, byMeeting []string
		for _, e := range q.Exprs {
			if e.Kind != syntax.Parameter || e.Name != g.Name {
				continue
			}
			m := meetingOf(e, roots)
			if m.role == stored && m.column != nil && after.original(m.column) == nil {
				g.Fills = m.column
			}
			if m.role == equal && after.Upgrade != nil && after.Upgrade.IsInvented(m.column) {
				g.Picks = m.column
			}
			constants := replaced[m.under(after).Column]
			byUse = append(byUse, neutralValues(q, e, constants)...)
			byMeeting = slices.Concat(byMeeting, constants, m.neutralValues(after))
		}
		for _, v := range slices.Concat(byUse, byMeeting) {
			isDisplaced := slices.ContainsFunc(syntax.Placeholders(v), func(p syntax.Placeholder) bool { return displaced[p.Name] })
			if !isDisplaced && !slices.Contains(g.Values, v) {
				g.Values = append(g.Values, v)
			}
		}
	}
	return gained
}

// displacedParameters marks those that both versions have, and that no longer meet any column that they met.
// A gained parameter that took the place of one has changed places with it: callers still send the old value under the old name.
func displacedParameters(before, after Version) map[string]bool {
	displaced, now := map[string]bool{}, columnsMet(after)
	for name, met := range columnsMet(before) {
		displaced[name] = now[name] != nil && !slices.ContainsFunc(met, func(column string) bool { return slices.Contains(now[name], column) })
	}
	return displaced
}

// columnsMet lists all that each parameter meets, under the names of the old schema.
func columnsMet(v Version) map[string][]string {
	q, err := syntax.Parse(v.SQL, v.Schema)
	if err != nil {
		return nil
	}
	met, roots := map[string][]string{}, rootMeetings(q)
	for _, e := range q.Exprs {
		if e.Kind == syntax.Parameter {
			met[e.Name] = append(met[e.Name], meetingOf(e, roots).under(v).Column)
		}
	}
	return met
}

// MadeOptional lists the parameters that the old version stored in a required column, and that the new one
// declares as sqlc.narg. Their callers could not send NULL before.
func MadeOptional(before, after Version) (names []string) {
	meetings := Meetings(before.SQL, before.Schema)
	for _, old := range syntax.Placeholders(before.SQL) {
		optional := func(p syntax.Placeholder) bool { return p.Name == old.Name && p.Nullable }
		m := meetings[old.Name]
		required := m.role == stored && m.column != nil && m.column.NotNull && !old.Nullable
		if required && slices.ContainsFunc(syntax.Placeholders(after.SQL), optional) {
			names = append(names, old.Name)
		}
	}
	return names
}

// constantsOf lists, by what they meet, the largest expressions of a statement that name no column.
// A parameter may have taken the place of one.
func constantsOf(v Version) map[string][]string {
	q, err := syntax.Parse(v.SQL, v.Schema)
	if err != nil {
		return nil
	}
	varies := func(e *syntax.Expr) bool {
		return e.Kind == syntax.Column || e.Kind == syntax.Star || e.Select != nil || e.SpansRows() || e.Op == syntax.Slice
	}
	constants, roots := map[string][]string{}, rootMeetings(q)
	for _, e := range q.Exprs {
		whole := e.Parent == nil || e.Parent.Has(varies)
		if e.Pos < e.End && !e.Has(varies) && (whole || e.Kind == syntax.Literal) {
			column := meetingOf(e, roots).Column
			constants[column] = append(constants[column], syntax.Numbered(q.Text(e.Span)))
		}
	}
	return constants
}

// neutralValues returns those that switch off one use of a parameter, or leave its other operand as it is.
// Replaced holds the constants that stood in its place.
func neutralValues(q *syntax.Query, e *syntax.Expr, replaced []string) (values []string) {
	if e.Op == syntax.Nullable {
		values = append(values, "NULL")
	}
	if e.Op == syntax.Slice {
		return []string{"NULL", ""}
	}
	for e.Parent != nil && e.Parent.Kind == syntax.Cast {
		e = e.Parent
	}
	p := e.Parent
	switch {
	case facts.IsCondition(e):
		return append(values, "1", "0")
	case p == nil:
		return values
	case p.Kind == syntax.IsNull, p.Is(function.Defaults), p.Op == "IS" && p.Not:
		return append(values, "NULL")
	case p.Kind == syntax.Like:
		return append(values, neutralOperands[p.Op]...)
	}
	values = append(values, neutralOperands[cmp.Or(p.Op, p.Name)]...)
	if p.Op == "||" { // As where '-30 days' becomes '-' || :days || ' days'.
		values = append(values, numeral.FindAllString(strings.Join(replaced, " "), maxNumerals)...)
	}
	// It may be a switch, which is held against constants, or a page that counts from one.
	for _, other := range p.Args {
		switch {
		case other.Kind != syntax.Literal:
		case p.Op == "-", p.Op == "=" && guards(p, e):
			values = slices.Insert(values, 0, q.Text(other.Span))
		case p.IsComparison() || p.Kind == syntax.Case || p.Kind == syntax.In || p.Name == "nullif":
			values = append(values, q.Text(other.Span), "0", "1")
		}
	}
	return values
}

var numeral = regexp.MustCompile(`\d+`)

const maxNumerals = 3

// guards reports whether a comparison is the first half of a filter such as :size = 0 OR size = :size.
func guards(comparison, parameter *syntax.Expr) bool {
	elsewhere := func(e *syntax.Expr) bool {
		return e.Kind == syntax.Parameter && e.Name == parameter.Name && e != parameter
	}
	return comparison.Parent != nil && comparison.Parent.Op == "OR" && comparison.Parent.Has(elsewhere)
}

// neutralOperands holds, by operator or function, the operand that changes nothing or matches everything.
var neutralOperands = map[string][]string{
	"+": {"0"}, "-": {"0"}, "*": {"1"}, "/": {"1"}, "||": {"''", "'%'"}, "|": {"0"}, "&": {"-1"},
	"LIKE": {"'%'"}, "GLOB": {"'*'"}, "REGEXP": {"''"}, "instr": {"''"}, "length": {"''"}, "json_each": {"'[]'"},
	"json_array_length": {"'[]'"}, "<>": {"''", "0", "-1"},
}

// neutralValues returns those that follow from what a parameter meets in the new version.
func (m Meeting) neutralValues(after Version) []string {
	c := m.column
	switch {
	case m.role == "" && m.Column == "limit":
		return []string{"-1"}
	case m.role == "" && m.Column == "offset":
		return []string{"0"}
	case c != nil && after.original(c) == nil && (m.role == stored || m.role == equal):
		return after.Upgrade.Values(c)
	case c != nil && m.inserted && (c.Default != "" || !c.NotNull || c == c.Table.RowID):
		return []string{upgrade.Expression(cmp.Or(c.Default, "NULL"))}
	case m.role == lowerBound && c != nil && c.Affinity == schema.Text:
		return []string{"''"}
	case m.role == lowerBound:
		return []string{"-9e999"}
	case m.role == upperBound && c != nil && (c.Affinity == schema.Integer || c.Affinity == schema.Real):
		return []string{"9e999"}
	case m.role == upperBound:
		return []string{"char(1114111)"}
	}
	return nil
}

// maxSettings bounds the combinations of values that are looked at.
const maxSettings = 64

// Settings lists ways to give the gained parameters their values, the likeliest first. There is at least one.
// A parameter with no value to try is left out. Those that fill new columns change together.
func Settings(gained []Gained) []map[string]string {
	var groups [][]Gained
	var fillers []Gained
	for _, g := range gained {
		switch {
		case len(g.Values) == 0:
		case g.Fills != nil:
			fillers = append(fillers, g)
		default:
			groups = append(groups, []Gained{g})
		}
	}
	settings := []setting{{values: map[string]string{}}}
	for _, group := range append(groups, fillers) {
		settings = extended(settings, group)
	}
	list := make([]map[string]string, len(settings))
	for i, s := range settings {
		list[i] = s.values
	}
	return list
}

// setting gives values to some parameters. Its rank is the sum of their places in their lists.
type setting struct {
	values map[string]string
	rank   int
}

func extended(settings []setting, group []Gained) (all []setting) {
	choices := 1
	for _, g := range group {
		choices = max(choices, len(g.Values))
	}
	for _, s := range settings {
		for place := range choices {
			next := setting{maps.Clone(s.values), s.rank + place}
			for _, g := range group {
				next.values[g.Name] = g.Values[min(place, len(g.Values)-1)]
			}
			all = append(all, next)
		}
	}
	slices.SortStableFunc(all, func(a, b setting) int { return a.rank - b.rank })
	return all[:min(len(all), maxSettings)]
}
