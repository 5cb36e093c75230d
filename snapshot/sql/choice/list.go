package choice

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Answers runs the query once for every way in which its choices can fall on this state, so an answer may
// come more than once, until visit returns false. It reports whether it went through them all, which
// it does not if there are more ways than most, or they cannot be listed.
func (q *Query) Answers(most int, visit func(*value.Result) bool) (all bool, err error) {
	if q.Opaque || slices.ContainsFunc(q.bare, func(b bareBlock) bool { return len(b.extremes) > 1 }) {
		return false, nil
	}
	if q.indexable {
		if all, err := q.listAnswers(listing{most: most, indexes: true}, visit); !all {
			return false, err
		}
	}
	return q.listAnswers(listing{most: most}, visit)
}

func (q *Query) listAnswers(list listing, visit func(*value.Result) bool) (all bool, err error) {
	q.list = list
	for range list.most {
		answer, err := q.Run(Resolution{Inner: listed, Outer: listed, Strict: true})
		if err != nil || q.list.tooMany || !visit(answer) {
			return false, err
		}
		if !q.list.advance() {
			return true, nil
		}
	}
	return false, nil
}

// ListsAll reports whether Answers can miss no answer. Another order of the stored rows shows only those of one plan.
func (p *plan) ListsAll() bool { return !p.shuffle && len(p.shuffled)+len(p.merges) == 0 }

// listing walks through all the sequences of decisions that a run can make, like an odometer.
// Which decisions come up may depend on the earlier ones.
type listing struct {
	decisions []decision
	// made counts the decisions of this run, and ways multiplies their options.
	made, ways, most int
	tooMany          bool
	// indexes says whether the runs have automatic indexes, where those matter.
	indexes bool
	// tied holds the sort keys that this run has given out, in order, for each set of tied rows.
	tied map[value.Row][]string
}

type decision struct{ taken, options int }

func (l *listing) restart() {
	l.made, l.ways = 0, 1
	clear(l.tied)
}

// decide returns one of so many options.
func (l *listing) decide(options int) int {
	if options < 2 || l.tooMany {
		return 0
	}
	if l.made == len(l.decisions) {
		l.decisions = append(l.decisions, decision{options: options})
	}
	l.made, l.ways = l.made+1, l.ways*options
	l.tooMany = l.ways > l.most
	return min(l.decisions[l.made-1].taken, options-1)
}

// advance moves on to the next sequence, and reports whether there is one.
func (l *listing) advance() bool {
	for i := len(l.decisions) - 1; i >= 0; i-- {
		if d := &l.decisions[i]; d.taken+1 < d.options {
			d.taken, l.decisions = d.taken+1, l.decisions[:i+1]
			return true
		}
	}
	return false
}

// key is cf_listed_key(site, firstOnly, peers...). It decides where a row goes among the rows
// before it that have the same peers, and returns a sort key that puts it there.
func (l *listing) key(arguments []value.Value) string {
	if len(arguments) < 2 || l.tooMany {
		return ""
	}
	// Whatever a collation or a comparison of numbers may tie must be taken together.
	for i, v := range arguments {
		if v.IsNumber() {
			arguments[i] = value.Real(v.Float() + 0) // This also turns -0 into 0.
		} else if v.Kind() == value.KindText {
			arguments[i] = value.Text(schema.Fold(strings.TrimRight(v.String(), " ")))
		}
	}
	if l.tied == nil {
		l.tied = map[value.Row][]string{}
	}
	peers := value.NewRow(arguments...)
	keys, place := l.tied[peers], 0
	if firstOnly := arguments[1].Int() != 0; firstOnly {
		place = len(keys) * l.decide(min(2, len(keys)+1))
	} else {
		place = l.decide(len(keys) + 1)
	}
	key := keyAt(keys, place)
	l.tied[peers] = slices.Insert(keys, place, key)
	return key
}

// keyAt returns a key that sorts just before keys[place], or after all. The keys are paths in a binary
// tree: 0 goes left, 2 goes right and 1 ends a path. Of two neighbours, the deeper has room beside it.
func keyAt(keys []string, place int) string {
	switch {
	case len(keys) == 0:
		return "1"
	case place == len(keys), place > 0 && len(keys[place-1]) > len(keys[place]):
		return strings.TrimSuffix(keys[place-1], "1") + "21"
	}
	return strings.TrimSuffix(keys[place], "1") + "01"
}

// peerKeys returns the text of those keys that can be evaluated a second time with the same outcome.
func peerKeys(q *syntax.Query, keys []*syntax.Expr) []string {
	var texts []string
	for _, key := range keys {
		switch key = key.Unaliased(); {
		case key.Kind == syntax.Column && key.Source != nil && key.Name != "":
			texts = append(texts, reference(key))
		case key.Pos < key.End && !key.Has(func(e *syntax.Expr) bool {
			return e.Select != nil || e.Window != nil || concatenates(e) || e.Kind == syntax.Star || e != e.Unaliased()
		}):
			texts = append(texts, "("+q.Text(key.Span)+")")
		}
	}
	return texts
}

func sortKeys(terms []*syntax.Term) []*syntax.Expr {
	keys := make([]*syntax.Expr, len(terms))
	for i, term := range terms {
		keys[i] = term.Expr
	}
	return keys
}

// keepsFirst reports whether only the first row of a select is used.
func keepsFirst(s *syntax.Select) bool {
	if s.Limit == nil {
		return s.Role == syntax.RoleScalar
	}
	return s.Limit.Offset == nil && (s.Role == syntax.RoleScalar || s.Limit.Count.Value == value.Integer(1))
}
