package rows

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var ruleFormats = map[string]format{
	"integer": {kind: integerKind}, "real": {kind: realKind}, "text": {kind: textKind}, "blob": {kind: blobKind}, "json": {kind: jsonKind},
	"boolean": {kind: integerKind, flag: true}, "date": {kind: dateKind, layout: time.DateOnly}, "timestamp": {kind: dateKind, layout: time.DateTime},
}

// settleParameter gives a parameter the type and format of what it meets, within its rule.
func (c *column) settleParameter(rule assume.Parameter) {
	h := &c.hints
	if i := slices.IndexFunc(h.met, func(other *column) bool { return other.table.role == stored }); i >= 0 {
		c.meets = h.met[i]
	}
	c.format = guessParameter(c)
	if own, typed := ruleFormats[rule.Type]; typed && !c.format.suits(own, rule.Type) {
		own.start = c.format.start
		c.format = own
	}
	c.format.seen = true
	if c.meets != nil && (c.meets.format.kind != c.format.kind || c.meets.format.layout != c.format.layout) {
		c.meets = nil
	}
	c.nullable = h.optional || c.table.role == scalars && !h.limit && slices.ContainsFunc(h.met, func(other *column) bool {
		return other.table.role == stored && other.nullable
	})
	if rule.Nullable != nil {
		c.nullable = *rule.Nullable
	}
	for _, a := range rule.Values {
		if c.listed = appendNew(c.listed, a.List...); a.List == nil {
			c.listed = appendNew(c.listed, a.Value)
		}
	}
	if !slices.ContainsFunc(rule.Values, func(a value.Argument) bool { return a.List == nil }) {
		c.lists = rule.Values
	}
	if c.listed != nil {
		c.nullable = slices.ContainsFunc(c.listed, sandbox.Value.IsNull)
		c.only = slices.DeleteFunc(slices.Clone(c.listed), func(v sandbox.Value) bool { return v.IsNull() && len(c.listed) > 1 })
		h.literals = append(h.literals, c.only...)
	}
	h.oneLayout = rule.Type != ""
}

// suits reports whether a format already has the type that a rule names.
func (f format) suits(own format, name string) bool {
	numericDate := f.kind == dateKind && f.isNumber()
	switch name {
	case "text":
		return f.kind == textKind || f.kind == numeralKind || f.kind == jsonKind || f.kind == dateKind && !numericDate
	case "integer":
		return f.kind == integerKind || numericDate && f.layout != julianLayout
	case "timestamp":
		return f.kind == dateKind && !numericDate && strings.Contains(f.layout, ":")
	}
	return f.kind == own.kind && f.layout == own.layout && f.flag == own.flag
}

func guessParameter(c *column) format {
	h := c.hints
	numbers := slices.ContainsFunc(h.literals, sandbox.Value.IsNumber)
	dated := slices.IndexFunc(*c.kin, func(k *column) bool { return k.table.role == stored && k.format.kind == dateKind })
	switch {
	case h.limit, h.amount:
		return format{kind: integerKind}
	case h.document && slices.ContainsFunc(h.paths, func(path string) bool { return strings.HasPrefix(path, "[") }):
		return format{kind: jsonKind, mask: listMask}
	case h.document:
		return format{kind: jsonKind}
	case h.modifier, h.jsonKey, h.searched:
		return format{kind: textKind}
	case h.inPattern && (c.meets == nil || c.meets.format.kind != textKind):
		return format{kind: textKind}
	case h.unixTime:
		return format{kind: dateKind, layout: unixLayout}
	case h.dated && (c.meets == nil || c.meets.format.kind != dateKind):
		f := format{kind: dateKind, layout: time.DateTime}
		if dated >= 0 {
			f.start = (*c.kin)[dated].format.start
		}
		return f
	case c.meets != nil:
		return c.meets.format
	case h.typed != nil:
		return *h.typed
	case h.tested && !numbers:
		return format{kind: integerKind, flag: true}
	}
	for _, v := range h.literals {
		if layout := layoutOf([]string{v.String()}); layout != "" {
			return format{kind: dateKind, layout: layout}
		}
	}
	if numbers || h.summed {
		return format{kind: integerKind}
	}
	for _, other := range h.met {
		if other.format.seen {
			return other.format
		}
	}
	return format{kind: textKind}
}

// offerForParameter adds the values that matter for the place where a parameter stands.
func (c *column) offerForParameter() {
	h := c.hints
	texts := func(list ...string) {
		for _, text := range list {
			c.offer(sandbox.Text(text))
		}
	}
	switch {
	case c.listed != nil:
	case h.limit:
		c.pool = slices.DeleteFunc(c.pool, func(v sandbox.Value) bool { return v.Int() < 0 })
		c.offer(sandbox.Integer(1), sandbox.Integer(0), sandbox.Integer(2), sandbox.Integer(10))
	case h.modifier:
		c.pool, c.only = nil, []sandbox.Value{sandbox.Text("-1 day"), sandbox.Text("+1 day"), sandbox.Text("-1 month"), sandbox.Text("-1 hour")}
		c.listed = c.only
	case h.jsonKey:
		texts(documentKeys...)
	case h.searched:
		c.pool, c.only = nil, []sandbox.Value{sandbox.Text(searchWords[0]), sandbox.Text(searchWords[1])}
		c.listed = c.only
	case h.inPattern:
		first := []rune(c.invent(0).String() + "a")
		texts("%", "_", "", string(first[:1]), string(first[:1])+"%", "%"+string(first[len(first)-2:len(first)-1]), `\`)
	case h.tested && c.format.kind == integerKind:
		c.offer(sandbox.Integer(0), sandbox.Integer(1))
	}
	if c.format.kind == dateKind && !h.oneLayout && c.listed == nil && (h.dated || h.bound) {
		c.pool = append(c.pool, c.otherSpellings()...)
	}
}

// otherSpellings returns times as a caller may send them where the column has another layout: a
// date for a timestamp, or with a T if the statement reads the parameter through a date function.
func (c *column) otherSpellings() []sandbox.Value {
	if !strings.HasPrefix(c.format.layout, time.DateOnly) {
		return nil
	}
	var others []sandbox.Value
	for k := range 2 {
		t, _ := c.format.instant(c.invent(k))
		others = append(others, sandbox.Text(t.Format(time.DateOnly)))
		if c.hints.dated {
			others = append(others, sandbox.Text(t.Format("2006-01-02T15:04:05")), sandbox.Text(t.Format(time.DateTime)))
		}
	}
	return others
}
