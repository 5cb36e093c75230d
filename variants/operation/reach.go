package operation

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// A write is a kind of change to a table.
type write struct {
	kind  string
	table *schema.Table
	// column is the one that an update sets, or nil if it may be any.
	column *schema.Column
}

// touches reports whether the write can change some of the columns of a row.
func (w write) touches(columns []*schema.Column) bool {
	return w.column == nil || slices.ContainsFunc(columns, func(c *schema.Column) bool { return c == w.column || c.Generated })
}

// gives reports whether the write can give a key a child, and takes whether it can take a parent away.
func (w write) gives(key *schema.ForeignKey) bool {
	return w.table == key.Child && w.kind != Delete && w.touches(key.Columns)
}

func (w write) takes(key *schema.ForeignKey) bool {
	return w.table == key.Parent && w.kind != Insert && w.touches(key.ParentColumns)
}

// A reach is all that a statement can go on to do through triggers and foreign key actions, judged by the schema alone.
type reach struct {
	// writes starts with the statement's own.
	writes                        []write
	triggers, actions, mismatched bool
	// generated is set if an action starts from a generated column.
	generated bool
}

// A surveyor works out reaches, and parses each trigger once.
type surveyor struct {
	schema   *schema.Schema
	triggers map[*schema.Table][]trigger
}

type trigger struct {
	event  string
	writes []write
}

func (s *surveyor) reachOf(st statement) (r reach) {
	seen := map[write]bool{}
	add := func(writes ...write) {
		for _, w := range writes {
			if !seen[w] {
				seen[w], r.writes = true, append(r.writes, w)
			}
		}
	}
	if st.kind != Update {
		add(write{st.kind, st.table, nil})
	} else {
		for _, t := range st.values {
			add(write{Update, st.table, t.column})
		}
	}
	for i := 0; i < len(r.writes); i++ {
		w := r.writes[i]
		r.mismatched = r.mismatched || w.table.Mismatched
		if w.kind != Delete && len(w.table.Children) > 0 && replaces(w.table.SQL) {
			add(write{Delete, w.table, nil})
		}
		for _, t := range s.triggersOf(w.table) {
			if t.event == w.kind || t.event == "" {
				r.triggers = true
				add(t.writes...)
			}
		}
		for _, key := range w.table.Children {
			switch rule := ruleOf(key, w.kind == Delete); {
			case !w.takes(key) || !acts(rule):
				continue
			case rule == "CASCADE" && w.kind == Delete:
				add(write{Delete, key.Child, nil})
			default:
				for _, column := range key.Columns {
					add(write{Update, key.Child, column})
				}
			}
			r.actions, r.generated = true, r.generated || opaque(key)
		}
	}
	return r
}

func replaces(sql string) bool { return strings.Contains(schema.Fold(sql), "replace") }

func (s *surveyor) triggersOf(table *schema.Table) []trigger {
	triggers, known := s.triggers[table]
	if known || !table.HasTriggers() {
		return triggers
	}
	parsed := syntax.Triggers(table)
	for _, t := range parsed {
		triggers = append(triggers, trigger{t.Uses.Event, s.writesOf(t.Uses)})
	}
	if len(parsed) < len(table.Triggers) {
		triggers = append(triggers, trigger{writes: anyWrite(s.schema.Tables...)})
	}
	if s.triggers == nil {
		s.triggers = map[*schema.Table][]trigger{}
	}
	s.triggers[table] = triggers
	return triggers
}

func (s *surveyor) writesOf(d syntax.Definition) (writes []write) {
	for _, w := range d.Writes {
		switch table := s.schema.Table(w.Table); {
		case table == nil:
		case w.Resolves:
			writes = append(writes, anyWrite(table)...)
		case w.Verb == Update:
			for _, name := range w.Set {
				writes = append(writes, write{Update, table, table.Column(name)})
			}
		default:
			writes = append(writes, write{w.Verb, table, nil})
		}
	}
	return writes
}

func anyWrite(tables ...*schema.Table) (writes []write) {
	for _, t := range tables {
		writes = append(writes, write{Insert, t, nil}, write{Update, t, nil}, write{Delete, t, nil})
	}
	return writes
}
