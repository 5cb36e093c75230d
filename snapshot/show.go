package snapshot

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The outline of a schema is cut to about this many bytes, and that of one table to that many.
const (
	maxSchemaBytes = 6000
	maxTableBytes  = 1500
)

// Show describes a task and outlines its schema, the tables that the reference names first.
func (s *Store) Show(ctx context.Context, request TaskRequest) (ShowReply, error) {
	task, err := s.Task(ctx, request.TaskID)
	if err != nil {
		return ShowReply{}, err
	}
	reply := ShowReply{Task: task, Scope: Scope, Schema: []TableOutline{}}
	db, release, err := s.Open(ctx, task)
	if refusal := (*verb.Error)(nil); errors.As(err, &refusal) && refusal.Code == Changed {
		reply.Warn(Changed, "%s", refusal.Message)
		reply.Next = refusal.Hint
		return reply, nil
	}
	if err != nil {
		return ShowReply{}, err
	}
	defer release()

	reply.Schema, reply.TablesOmitted = outlineSchema(db.Schema, task.ReferenceSQL)
	return reply, nil
}

// SchemaRequest asks for the schema of a database that need not belong to a task.
type SchemaRequest struct {
	DatabasePath string   `json:"database_path" required:"true" doc:"A SQLite file, a .sql script or a folder of migrations, relative to the data root."`
	Tables       []string `json:"tables,omitempty" doc:"Outline only these tables, with all their columns."`
}

// SchemaReply outlines a schema.
type SchemaReply struct {
	DatabasePath  string         `json:"database_path"`
	Schema        []TableOutline `json:"schema"`
	TablesOmitted int            `json:"tables_omitted,omitempty"`
	// OtherTables names the first of those that were omitted.
	OtherTables []string `json:"other_tables,omitempty"`
	verb.Notes
}

// Schema outlines the schema of a database as [Store.Show] does that of a task. It writes no state.
func (s *Store) Schema(ctx context.Context, request SchemaRequest) (SchemaReply, error) {
	db, release, err := s.Inspect(ctx, request.DatabasePath)
	if err != nil {
		return SchemaReply{}, err
	}
	defer release()
	reply := SchemaReply{DatabasePath: request.DatabasePath}
	reply.Warnings = db.Warnings()
	if len(request.Tables) > 0 {
		reply.Schema, err = outlineTables(db.Schema, request.Tables)
		return reply, err
	}
	reply.Schema, reply.TablesOmitted = outlineSchema(db.Schema, "")
	room := maxSchemaBytes
	for _, table := range db.Schema.Tables[len(reply.Schema):] {
		if room -= len(table.Name) + len(`"",`); room < 0 {
			break
		}
		reply.OtherTables = append(reply.OtherTables, table.Name)
	}
	if reply.TablesOmitted > 0 || slices.ContainsFunc(reply.Schema, func(o TableOutline) bool { return o.ColumnsOmitted > 0 }) {
		reply.Next = "To see what was left out, ask again and name the tables."
	}
	return reply, nil
}

// outlineTables outlines the named tables in full, each once.
func outlineTables(s *schema.Schema, names []string) (tables []TableOutline, err error) {
	seen := map[*schema.Table]bool{}
	for i, name := range names {
		table := s.Table(name)
		if table == nil {
			var known []string
			for _, t := range s.Tables {
				known = append(known, t.Name)
			}
			return nil, verb.Errorf(verb.InvalidInput, "tables[%d]: there is no table %.100q", i, name).WithHint(verb.Suggest(name, known))
		}
		if !seen[table] {
			o, _ := outline(table, math.MaxInt)
			tables, seen[table] = append(tables, o), true
		}
	}
	return tables, nil
}

// outlineSchema outlines as many tables as there is room for, those that a statement names first.
func outlineSchema(s *schema.Schema, sql string) (tables []TableOutline, omitted int) {
	var named, others []*schema.Table
	sql = schema.Fold(sql)
	for _, table := range s.Tables {
		if mentions(sql, schema.Fold(table.Name)) {
			named = append(named, table)
		} else {
			others = append(others, table)
		}
	}
	tables, room := []TableOutline{}, maxSchemaBytes
	for _, table := range slices.Concat(named, others) {
		o, size := outline(table, maxTableBytes)
		if room -= size; room < 0 {
			break
		}
		tables = append(tables, o)
	}
	return tables, len(s.Tables) - len(tables)
}

// mentions reports whether folded SQL holds a name as a whole word.
func mentions(sql, name string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(sql) && (sql[i] == '_' || sql[i] >= 0x80 || 'a' <= sql[i] && sql[i] <= 'z' || '0' <= sql[i] && sql[i] <= '9')
	}
	for from := 0; name != ""; from++ {
		i := strings.Index(sql[from:], name)
		if i < 0 {
			break
		}
		if from += i; !inWord(from-1) && !inWord(from+len(name)) {
			return true
		}
	}
	return false
}

// outline returns a table in brief, and about how many bytes that takes in a reply.
func outline(table *schema.Table, room int) (o TableOutline, size int) {
	const tablePunctuation, columnPunctuation = 25, 3
	o, size = TableOutline{Name: table.Name, Columns: []string{}}, len(table.Name)+tablePunctuation
	for _, column := range table.Columns {
		if column.Hidden {
			continue
		}
		if text := describe(column); o.ColumnsOmitted > 0 || size+len(text) > room {
			o.ColumnsOmitted++
		} else {
			o.Columns, size = append(o.Columns, text), size+len(text)+columnPunctuation
		}
	}
	return o, size
}

func plainNames(columns []*schema.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = plain(c.Name)
	}
	return names
}

func describe(column *schema.Column) string {
	text := strings.TrimSpace(plain(column.Name) + " " + column.Type)
	switch {
	case column.PrimaryKey && len(column.Table.PrimaryKey) > 1:
		text += " PART OF PRIMARY KEY"
	case column.PrimaryKey:
		text += " PRIMARY KEY"
	case column.NotNull:
		text += " NOT NULL"
	}
	if !column.PrimaryKey && column.Table.IsKey(column) {
		text += " UNIQUE"
	}
	for _, key := range column.Table.Keys {
		if len(key) > 1 && key[0] == column && !slices.Equal(key, column.Table.PrimaryKey) {
			text += " UNIQUE WITH (" + strings.Join(plainNames(key[1:]), ", ") + ")"
		}
	}
	if column.Generated {
		text += " GENERATED"
	}
	for _, key := range column.Table.ForeignKeys {
		if i := slices.Index(key.Columns, column); i >= 0 {
			text += " REFERENCES " + plain(key.Parent.Name) + "(" + plain(key.ParentColumns[i].Name) + ")"
		}
	}
	return text
}

// plain quotes a name only if it would not read as one word.
func plain(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return schema.Quote(name)
	}
	return name
}
