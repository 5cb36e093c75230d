package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// atomsOf splits conditions at their ANDs, and calls add for each part that can be evaluated on one row.
func (s *solver) atomsOf(conditions []admission, add func(a *atom, always bool)) {
	for _, condition := range conditions {
		for _, part := range requirements(condition.Root.Cores[0].Where, true) {
			if a := s.newCheck(condition.Query, part); a != nil {
				add(a, condition.always)
			}
		}
	}
}

// conform replaces a guessed format that a column's checks refuse, if they accept another.
func (s *solver) conform(t *table, conditions []admission) {
	if t.role != stored {
		return
	}
	own := map[*column][]*atom{}
	s.atomsOf(conditions, func(a *atom, _ bool) {
		if c := a.inputs[0].column; len(a.inputs) == 1 {
			own[c] = append(own[c], a)
		}
	})
	for _, c := range t.columns {
		suits := func() bool { return len(own[c]) == 0 || allHold(own[c], c.makeUp(0)) && allHold(own[c], c.makeUp(1)) }
		guessed := c.format
		// That some odd number keeps the checks does not make a number of a text or a blob.
		leavesRoom := func() bool {
			c.fillPool(c.hints)
			defer func() { c.pool, c.relaxed, c.plain = nil, nil, nil }()
			return c.format.isNumber() == guessed.isNumber() && slices.ContainsFunc(c.pool, func(v sandbox.Value) bool { return allHold(own[c], v) })
		}
		if suits() || guessed.seen && guessed.kind != jsonKind || slices.ContainsFunc(c.hints.literals, func(v sandbox.Value) bool {
			fitted, ok := c.fit(v)
			return ok && allHold(own[c], fitted)
		}) {
			continue
		}
		if !slices.ContainsFunc(c.otherFormats(), func(f format) bool { c.format = f; return suits() }) &&
			!slices.ContainsFunc(append([]format{guessed}, c.otherFormats()...), func(f format) bool { c.format = f; return leavesRoom() }) {
			c.format = guessed
		}
	}
}

// otherFormats lists the formats that the column's affinity leaves room for.
func (c *column) otherFormats() []format {
	formats := []format{{kind: integerKind}, {kind: realKind}, {kind: dateKind, layout: unixLayout}, {kind: dateKind, layout: milliLayout}}
	if c.Affinity == schema.Integer || c.Affinity == schema.Real {
		return formats[2:]
	}
	if c.Affinity == schema.Text {
		formats = nil
	}
	if c.hints.document {
		formats = append(formats, format{kind: jsonKind}, format{kind: jsonKind, mask: listMask})
	}
	if len(c.hints.layouts) > 0 || len(c.hints.shapes) > 0 && namedLikeDate(c.Column) {
		for _, layout := range slices.Concat(c.hints.layouts, dateLayouts) {
			if layout != "" {
				formats = append(formats, format{kind: dateKind, layout: layout, seen: true})
			}
		}
	}
	return formats
}

// obey limits a table's values to those that its CHECKs and triggers allow.
func (s *solver) obey(t *table, conditions []admission) {
	entry := map[*column][]*atom{}
	s.atomsOf(conditions, func(a *atom, always bool) {
		switch c := a.inputs[0].column; {
		case !always:
			if t.entry = append(t.entry, a); len(a.inputs) == 1 {
				entry[c] = append(entry[c], a)
			}
		case len(a.inputs) == 1:
			c.checks = append(c.checks, a)
		default:
			t.checks = append(t.checks, a)
		}
	})
	for _, condition := range conditions {
		if condition.consults() && t.role == stored {
			t.admissions = append(t.admissions, newPlan(condition.Query))
		}
	}
	for _, k := range t.parents {
		for i, c := range k.from {
			if parent := k.to[i]; parent != c && len(parent.checks) > 0 {
				if c.checks = append(c.checks, parent.checks...); parent.template != nil && len(c.checks) == len(parent.checks) {
					c.format, c.only, c.template = parent.format, parent.only, parent.template
				}
			}
		}
	}
	for _, c := range t.columns {
		if len(c.checks)+len(entry[c]) > 0 || c.listed != nil {
			conditions := slices.Concat(c.checks, entry[c])
			for _, a := range conditions {
				if len(a.comparisons) > 0 && !a.holds(c.invent(0)) {
					s.solve(a) // That adds its solutions to the pool.
				}
			}
			c.restrict(conditions)
			// SQLite must then see the rows, even if no statement does, to refuse them.
			s.model.loadAll = s.model.loadAll || !allHold(c.checks, c.invent(0))
		}
	}
	for _, a := range slices.Concat(t.checks, t.entry) {
		s.solve(a)
	}
}

func allHold(atoms []*atom, v sandbox.Value) bool {
	return !slices.ContainsFunc(atoms, func(a *atom) bool { return !a.holds(v) })
}

func (c *column) allows(v sandbox.Value) bool {
	return (c.listed == nil || slices.Contains(c.listed, v)) && allHold(c.checks, v)
}

// restrict drops the values that the column's checks refuse. Its ordinary values must keep the given conditions.
func (c *column) restrict(conditions []*atom) {
	refused := func(v sandbox.Value) bool { return !c.allows(v) }
	unusual := func(v sandbox.Value) bool { return refused(v) || !allHold(conditions, v) }
	c.nullable = c.nullable && (c.listed != nil && slices.Contains(c.listed, sandbox.Value{}) || c.listed == nil) && allHold(c.checks, sandbox.Value{})
	var only []sandbox.Value
	for k := range plainValues {
		only = appendNew(only, c.invent(k))
	}
	ordinary := !slices.ContainsFunc(only, unusual)
	if !ordinary {
		only = slices.DeleteFunc(distinct(append(only, c.pool...)), unusual)
	}
	if len(only) == 0 && c.listed == nil && c.format.kind != integerKind && c.format.kind != realKind {
		only = c.composed(conditions)
	}
	c.pool, c.relaxed = slices.DeleteFunc(c.pool, refused), slices.DeleteFunc(c.relaxed, refused)
	switch {
	case ordinary:
	case len(only) == 0:
		c.only = c.relaxed
	default:
		c.only = only
		c.extend(func(v sandbox.Value) bool { return !unusual(v) })
	}
}

// composed returns a value that keeps the conditions, if one can be composed, and gives the column its format.
func (c *column) composed(conditions []*atom) []sandbox.Value {
	v, ok := compose(c, testsOf(conditions))
	if !ok {
		return nil
	}
	if _, fits := c.fit(v); !fits {
		c.format, c.pool, c.relaxed = format{kind: textKind, seen: true}, nil, nil
		if v.Kind() == sandbox.KindBlob {
			c.format.kind = blobKind
		}
	}
	return []sandbox.Value{v}
}

func testsOf(atoms []*atom) []func(sandbox.Value) bool {
	tests := make([]func(sandbox.Value) bool, len(atoms))
	for i, a := range atoms {
		tests[i] = func(v sandbox.Value) bool { return a.holds(v) }
	}
	return tests
}

// extend adds values like the first that the column is limited to, so that a key can have many.
func (c *column) extend(valid func(sandbox.Value) bool) {
	accepted := func(v sandbox.Value) bool { v, ok := c.fit(v); return ok && valid(v) }
	if c.template = nil; c.listed != nil || c.format.kind == dateKind {
		return
	}
	t := newTemplate(c.only[0], accepted)
	for k := 1; t != nil && k < plainValues; k++ {
		if v, ok := c.fit(t.value(k)); ok && valid(v) {
			c.only = appendNew(c.only, v)
		}
	}
	if t != nil && accepted(t.value(len(c.only))) {
		c.template = t
	}
}

// nudge returns a text with another last letter or digit.
func nudge(v sandbox.Value, k int) sandbox.Value {
	text := []byte(v.String())
	for i, b := range slices.Backward(text) {
		for _, class := range [][2]byte{{'0', 10}, {'a', 26}, {'A', 26}} {
			if b >= class[0] && b < class[0]+class[1] {
				text[i] = class[0] + (b-class[0]+byte(k))%class[1]
				return sandbox.Text(string(text))
			}
		}
	}
	return v
}
