package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// rowID stands for the rowid of a full-text table, by which statements join it.
var rowID = &schema.Column{Name: "rowid", Type: "INTEGER", Affinity: schema.Integer, NotNull: true}

// index is a full-text table that mirrors another table, through external content or a trigger.
// It gets no rows of its own, since the two would then be out of step.
type index struct {
	*schema.Table
	source  *schema.Table
	content *table
	// from names the content's column for each of the index's own, in lower case, and for its rowid.
	from map[string]*schema.Column
	// columns is the same for those that get a value, and texts lists all of them but the rowid's.
	columns map[string]*column
	texts   []*column
	// fed is set if a trigger fills it. Otherwise the application does, and so must a state.
	fed bool
}

func isFullText(t *schema.Table) bool {
	names, _ := syntax.Words(t.SQL)
	at := slices.Index(names, "using")
	return at >= 0 && at+1 < len(names) && strings.HasPrefix(names[at+1], "fts")
}

// indexOf returns the index that a table is, or nil.
func (m *model) indexOf(t *schema.Table) *index {
	if x, known := m.indexes[t]; known || !t.Virtual {
		return x
	}
	x := &index{Table: t, source: m.schema.Table(option(t.SQL, "content")), from: map[string]*schema.Column{}}
	if x.source != nil {
		for _, c := range t.Columns {
			x.from[schema.Fold(c.Name)] = x.source.Column(c.Name)
		}
		x.from[rowID.Name] = x.source.Column(option(t.SQL, "content_rowid"))
	}
	for _, source := range m.schema.Tables {
		if !x.fed && (x.source == nil || x.source == source) && slices.Contains(m.writtenBy(source), t) {
			x.readTrigger(m.schema, source)
		}
	}
	if x.source == nil || x.source.View || !isFullText(t) {
		x = nil
	} else if key := x.source.PrimaryKey; x.from[rowID.Name] == nil && len(key) == 1 && schema.Fold(key[0].Type) == "integer" {
		x.from[rowID.Name] = key[0]
	}
	m.indexes[t] = x
	return x
}

// option returns the value of name=value among a virtual table's arguments, or "".
func option(sql, name string) string {
	for argument := range strings.SplitSeq(sql[strings.IndexByte(sql, '(')+1:], ",") {
		if key, value, ok := strings.Cut(argument, "="); ok && strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(value, " \t\r\n'\"`[]);")
		}
	}
	return ""
}

// readTrigger finds which columns of a new row a trigger puts into the index.
func (x *index) readTrigger(s *schema.Schema, source *schema.Table) {
	for _, trigger := range syntax.Triggers(source) {
		for _, step := range trigger.Steps {
			q, err := syntax.Parse(step, s)
			if err != nil || trigger.Event != "INSERT" || len(q.Writes) == 0 || q.Writes[0].Target.Table != x.Table {
				continue
			}
			x.source, x.fed = source, true
			for _, a := range q.Writes[0].Inserted {
				a.Expr.Walk(func(e *syntax.Expr) bool {
					if e.Kind == syntax.Column && strings.EqualFold(e.Qualifier, "new") {
						x.from[schema.Fold(a.Name)] = source.Column(e.Name)
					}
					return true
				})
			}
		}
	}
}

// see brings in the content table, with every column that the index holds.
func (x *index) see(m *model) {
	if x.content != nil {
		return
	}
	m.see(x.source, nil)
	x.content, x.columns = m.table(x.source), map[string]*column{}
	for _, own := range append([]*schema.Column{rowID}, x.Columns...) {
		name := schema.Fold(own.Name)
		if x.from[name] == nil {
			continue
		}
		m.see(x.source, x.from[name])
		if c := x.content.byColumn[x.from[name]]; c != nil {
			if x.columns[name] = c; own != rowID {
				x.texts = append(x.texts, c)
			}
		}
	}
	if !x.fed {
		x.content.indexes = append(x.content.indexes, x)
	}
}

// entry returns the names and values with which a row of the content goes into the index.
func (x *index) entry(r row) (names []string, values []sandbox.Value) {
	for _, own := range append([]*schema.Column{rowID}, x.Columns...) {
		if c := x.columns[schema.Fold(own.Name)]; c != nil {
			names, values = append(names, own.Name), append(values, r.values[c.slot])
		}
	}
	return names, values
}

// searchWords are the ordinary values of a column that a parameter searches, and of that parameter.
var searchWords = []string{"apple", "berry", "apple berry", "applesauce"}

// searchTerms returns texts that match a full-text query, or only part of it.
func searchTerms(query string) []string {
	var words []string
	negated := false
	for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return strings.ContainsRune(` "*()^+,`, r) }) {
		switch word = word[strings.LastIndexByte(word, ':')+1:]; word {
		case "", "AND", "OR", "NEAR":
		case "NOT":
			negated, words = true, append(words, "")
		default:
			words = append(words, word)
		}
	}
	wanted := words
	if negated {
		wanted = words[:slices.Index(words, "")]
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" })
	backward := slices.Clone(words)
	slices.Reverse(backward)
	all := strings.Join(wanted, " ")
	return distinct(append([]string{all, all + "s", "the " + all, strings.Join(words, " "), strings.Join(backward, " and ")}, words...))
}
