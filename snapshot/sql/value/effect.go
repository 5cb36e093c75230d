package value

// Effect is what a write did to a state, through triggers and foreign key actions too.
type Effect struct {
	// Refusal is the message of the constraint that refused the write. Its changes are then
	// only those that it had committed, or that the conflict clause FAIL keeps.
	Refusal string `json:"refusal,omitempty"`
	// Tables lists those that end with other rows than they began with.
	Tables []TableEffect `json:"tables"`

	// Histories has every row that the write touched, even one that ends as it began.
	Histories []History `json:"-"`
	// Unordered marks the returned rows that come from a RETURNING clause, in no set order, and not from a SELECT.
	Unordered []bool `json:"-"`
	// Random is set if the write drew a random value.
	Random bool `json:"-"`
	// RandomResults marks the columns of the returned rows that hold random values. It may be nil.
	RandomResults []bool `json:"-"`
	// Fixed is what a random write does when every draw gives the same value, so that the order of
	// the draws cannot matter. It is nil if equal values would collide.
	Fixed *Result `json:"-"`
}

// History is what became of the touched rows of one table, in the order in which they were first touched.
type History struct {
	Table   string
	Columns []string
	// Key is the position of the primary key, or -1 unless that is one column.
	Key  int
	Rows []RowHistory

	// KeysInOrder is set if it counts which new row got which automatic key, as it does for a sorted INSERT.
	KeysInOrder bool
	// Origins has an entry for each column, or is nil if nothing is known of them.
	Origins []Origin
	// Random marks the columns that were given random values. It may be nil.
	Random []bool
}

// Origin says whether the values that a write puts in a column can be keys that SQLite has just chosen.
type Origin struct {
	// Link names the table whose primary key the column holds, or is "".
	Link string
	// Plain is set if no value is a new key or is made of one.
	Plain bool
}

// RowHistory follows one row through a write. Before is nil if the write inserted it, and After if
// the write deleted it. So a row that is deleted and inserted again has two histories.
type RowHistory struct {
	Before, After []Value
	// RowID is the row's last rowid, and NULL in a table that has none.
	RowID Value
	// Numbered is set for a new row whose rowid SQLite chose.
	Numbered bool
}

// TableEffect is how the rows of one table changed. Each row has a value for each of the columns.
type TableEffect struct {
	Table   string      `json:"table"`
	Columns []string    `json:"columns"`
	Added   [][]Value   `json:"added,omitempty"`
	Changed []RowChange `json:"changed,omitempty"`
	Removed [][]Value   `json:"removed,omitempty"`
}

// RowChange is a row that stayed and got other values.
type RowChange struct {
	Before []Value `json:"before"`
	After  []Value `json:"after"`
}

// Changes counts the rows that were added, changed or removed. A nil effect has none.
func (e *Effect) Changes() int {
	if e == nil {
		return 0
	}
	n := 0
	for _, t := range e.Tables {
		n += len(t.Added) + len(t.Changed) + len(t.Removed)
	}
	return n
}

// Rows packs the effect, so that two effects have the same rows, in some order, only if they are the same.
// A nil effect has none.
func (e *Effect) Rows() []Row {
	if e == nil {
		return nil
	}
	var rows []Row
	if e.Refusal != "" {
		rows = append(rows, NewRow(Text("refused")))
	}
	for _, t := range e.Tables {
		added, removed := NewRow(Text("added"), Text(t.Table)), NewRow(Text("removed"), Text(t.Table))
		for _, row := range t.Added {
			rows = append(rows, added+NewRow(row...))
		}
		for _, row := range t.Removed {
			rows = append(rows, removed+NewRow(row...))
		}
		for _, row := range t.Changed {
			rows = append(rows, removed+NewRow(row.Before...), added+NewRow(row.After...))
		}
	}
	return rows
}
