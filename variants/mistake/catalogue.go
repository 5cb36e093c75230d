// Package mistake is the catalogue of ways in which a query can be wrong and still look right.
//
// An entry knows where its mistake can occur and rewrites that place. A rewrite is only a
// proposal: it may change nothing, or not compile, so whoever uses one runs it first.
package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Info describes a mistake.
type Info struct {
	Name string
	// Summary explains the mistake in one sentence.
	Summary string
	// Title and Rule word a lesson. The rule gives a condition, a check and an action.
	Title, Rule string
	// Hazard is set if the mistake can be suspected from one query, with no reference.
	Hazard bool
}

// Rewrite is a query with one place changed.
type Rewrite struct {
	SQL string
	// Mistake is what the query has if the rewrite is right, and Introduces is what the rewrite
	// has if the query is right. They differ for such pairs as missing_filter and extra_filter.
	Mistake, Introduces string
	// Generic is set for a mistake that says where two queries differ more than why.
	Generic bool
	// Reading is set if the author may well have meant the rewrite, and nil for a mere near miss.
	Reading *Reading

	choice *choice
}

// Reading is the bet that a query makes against one of its rewrites.
type Reading struct {
	// Question is the rewrite's [Rewrite.Choice], to ask the data's owner.
	Question string
	// Assumption would settle the question. It is nil where only the author's intent can.
	Assumption *assume.Assumption
	// OnlyIfTriggered is set for a bet so usual that it is worth raising only when today's data loses it.
	OnlyIfTriggered bool
	// OnlyIfAlike is set where the rewrite is likely meant only if it gives the same rows on today's data.
	OnlyIfAlike bool
	// Minor is set where the query has the safer form, and only its answer may be misread. Such a bet comes last.
	Minor bool
	// IfNumbers, if set, is a text column that must hold numbers of several lengths today for the bet to be one.
	IfNumbers struct{ Table, Column string }
	// HidesEmptiness is set if the rewrite would cover up that a filter finds no row.
	HidesEmptiness bool
	// Covers names a broader mistake that need not be raised beside this one.
	Covers string
	// MinDistinct, if not zero, is the share of distinct values that the assumption's columns need
	// today. Below it they are a category and not a name, and merging rows by them is deliberate.
	MinDistinct float64
}

// entry is one mistake. Each lives in the file of its name, and has a place in order.go.
type entry struct {
	Info
	// generic is set for a mistake that says where two queries differ more than why.
	generic bool
	// opposite is the mistake that this entry's rewrites introduce, if that is another one.
	opposite string
	rewrite  func(*pass)
	// suspect tells a hazard by the text alone, for an entry whose readings need a schema.
	suspect func(*syntax.Block) bool
}

// All lists the catalogue, likeliest first.
func All() []Info {
	all := make([]Info, len(catalogue))
	for i, e := range catalogue {
		all[i] = e.Info
	}
	return all
}

// Lookup finds a mistake by its name.
func Lookup(name string) (Info, bool) {
	for _, e := range catalogue {
		if e.Name == name {
			return e.Info, true
		}
	}
	return Info{}, false
}

// Rewrites returns the rewrites of q, likeliest first and always in the same order.
//
// With other nil they are near misses of q and other readings of it. With other set, entries
// borrow its columns, literals, filters, joins and aggregates instead of making some up.
// Both queries must have been parsed with the same schema.
func Rewrites(q, other *syntax.Query) []Rewrite {
	p := newPass(q, other)
	for _, e := range catalogue {
		p.run(e)
	}
	return p.rewrites()
}

// RewritesOf is Rewrites for the one mistake of a name.
func RewritesOf(name string, q, other *syntax.Query) []Rewrite {
	p := newPass(q, other)
	for _, e := range catalogue {
		if e.Name == name {
			p.run(e)
		}
	}
	return p.rewrites()
}

// Hazards names the hazards that a query's text allows on some schema, likeliest first.
// A query that does not parse has none.
func Hazards(sql string) []string {
	q, err := syntax.Parse(sql, nil)
	if err != nil {
		return nil
	}
	var names []string
	for _, e := range catalogue {
		if !e.Hazard {
			continue
		}
		p := newPass(q, nil)
		p.run(e)
		asks := func(r *Rewrite) bool {
			return r.Reading != nil && !r.Reading.OnlyIfTriggered && !r.Reading.OnlyIfAlike && !r.Reading.Minor
		}
		if slices.ContainsFunc(p.found, asks) || e.suspect != nil && slices.ContainsFunc(q.Blocks, e.suspect) {
			names = append(names, e.Name)
		}
	}
	return names
}
