package lesson

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// need is what a draft must have for one edit to find a place: one of some tables, and one of some words.
// Where either is nil, any will do.
type need struct {
	tables []*schema.Table
	words  []string
}

// phrase is one result, source, condition or key of a statement, with the keywords or the comma before it.
type phrase []syntax.Token

func (p phrase) equals(o phrase) bool {
	return slices.EqualFunc(p, o, func(a, b syntax.Token) bool { return a.Text == b.Text })
}

// needsOf reads the phrases in which two statements differ. The others are only the setting of the correction.
func needsOf(wrong, right string, s *schema.Schema) []need {
	start, rest := sharedEnds(wrong, right)
	first, last := syntax.Code(wrong[:start]), syntax.Code(wrong[len(wrong)-rest:])
	before := slices.Concat(first, syntax.Code(wrong[start:len(wrong)-rest]), last)
	after := slices.Concat(first, syntax.Code(right[start:len(right)-rest]), last)
	gone, added := differing(phrasesOf(before), phrasesOf(after))
	named := names{sources: map[string][]*schema.Table{}}
	plain := named.read(s, before)
	own := words{tables: named.tables, text: strings.ToLower(wrong)}
	if !plain || !named.read(s, after) {
		named = names{}
	}
	var needs []need
	for i, p := range slices.Concat(gone, added) {
		n := need{tables: named.tablesOf(p)}
		if len(gone) == len(added) {
			n.words = named.replaced(gone[i%len(gone)], added[i%len(gone)])
		}
		needs = append(needs, n)
	}
	// A fix applies to its own failing statement, even if no edit of it does.
	if !slices.ContainsFunc(needs, own.has) {
		return nil
	}
	return needs
}

func differing(before, after []phrase) (gone, added []phrase) {
	for _, p := range before {
		if at := slices.IndexFunc(after, p.equals); at >= 0 {
			after = slices.Delete(after, at, at+1)
		} else {
			gone = append(gone, p)
		}
	}
	return gone, after
}

func opensPhrase(text string) bool {
	switch text {
	case ",", "select", "distinct", "from", "left", "right", "full", "inner", "outer", "cross", "natural", "join", "on", "using",
		"where", "and", "group", "order", "by", "having", "limit", "union", "intersect", "except", "set", "values", "returning":
		return true
	}
	return false
}

// phrasesOf does not split what stands in parentheses, unless that is a subquery.
func phrasesOf(tokens []syntax.Token) (phrases []phrase) {
	splits := []bool{true}
	start := 0
	for i, t := range tokens {
		switch {
		case t.Text == "(":
			splits = append(splits, textAt(tokens, i+1) == "select")
		case t.Text == ")" && len(splits) > 1:
			splits = splits[:len(splits)-1]
		case i > 0 && splits[len(splits)-1] && opensPhrase(t.Text) && !opensPhrase(tokens[i-1].Text):
			phrases = append(phrases, tokens[start:i])
			start = i
		}
	}
	return append(phrases, tokens[start:])
}

// names resolves the words of some statements without a parse. Its zero value knows none.
type names struct {
	tables []*schema.Table
	// sources gives the tables that a name or an alias stands for.
	sources map[string][]*schema.Table
}

// read adds a statement. It fails if a word may stand for an expression elsewhere, as with a view or a subquery in FROM.
func (n *names) read(s *schema.Schema, tokens []syntax.Token) bool {
	for i, t := range tokens {
		previous, next := textAt(tokens, i-1), textAt(tokens, i+1)
		listed := previous == "from" || previous == "join" || previous == ","
		if t.Text == "with" || t.Text == "(" && listed && (previous != "," || next == "select") {
			return false
		}
		name := unquoted(t.Text)
		table := s.Table(name)
		if table == nil || next == "." {
			continue
		}
		if table.View {
			return false
		}
		if next == "as" {
			next = textAt(tokens, i+2)
		}
		if alias := unquoted(next); !opensPhrase(next) {
			n.sources[alias] = append(n.sources[alias], table)
		}
		n.sources[name] = append(n.sources[name], table)
		n.tables = append(n.tables, table)
	}
	return true
}

// owners lists the tables that have a column of a token's name.
func (n names) owners(t syntax.Token) (tables []*schema.Table) {
	for _, table := range n.tables {
		if t.Kind != syntax.StringToken && table.Column(strings.Trim(t.Text, "\"`[]")) != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// tablesOf lists the tables that a phrase may be about, or returns nil if it names none.
func (n names) tablesOf(p phrase) (tables []*schema.Table) {
	for i, t := range p {
		if textAt(p, i-1) != "." {
			tables = slices.Concat(tables, n.sources[unquoted(t.Text)], n.owners(t))
		}
	}
	return tables
}

// replaced lists the words of a phrase that an edit of it starts from: those that are traded, or else its columns.
// It returns nil if the edit may need none of them, as that of COUNT(id) serves COUNT(*).
func (n names) replaced(from, to phrase) (columns []string) {
	if gone := traded(from, to); gone != nil {
		return gone
	}
	keywords := func(p phrase) phrase {
		return p[:max(0, slices.IndexFunc(p, func(t syntax.Token) bool { return !opensPhrase(t.Text) }))]
	}
	for i, t := range from {
		switch {
		case t.Text == "count":
			return nil
		case n.owners(t) != nil && textAt(from, i-1) != "as":
			columns = append(columns, unquoted(t.Text))
		}
	}
	kept := slices.ContainsFunc(to, func(t syntax.Token) bool { return slices.Contains(columns, unquoted(t.Text)) })
	if !kept || !keywords(from).equals(keywords(to)) {
		return nil
	}
	return columns
}
