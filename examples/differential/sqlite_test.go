package differential_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// coin is behind the SQL function of that name. Pairs are judged one after another, and each seeds it.
var coin rand.PCG

func init() {
	sqlite.MustRegisterScalarFunction("coin", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		return int64(coin.Uint64() >> 1), nil
	})
}

var tables = []string{"item", "stock", "owner", "queue", "log"}

// database runs one pair on plain SQLite.
type database struct {
	pair
	ctx   context.Context
	db    *sql.DB
	state state
}

func open(ctx context.Context, p pair) (*database, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	coin.Seed(p.seed, 2)
	d := &database{pair: p, ctx: ctx, db: db}
	return d, d.exec(p.schema)
}

func (d *database) exec(script string) error {
	_, err := d.db.ExecContext(d.ctx, script)
	return err
}

// load replaces the rows. It fails for a state that is not valid.
func (d *database) load(s state) error {
	d.state = s
	script := "PRAGMA foreign_keys = ON;"
	for _, table := range tables {
		script += "DELETE FROM " + table + ";"
	}
	return d.exec(fmt.Sprintf("%s%s;PRAGMA foreign_keys = %t", script, s.script, s.foreignKeys))
}

// rows returns the rows of a statement, each in a form that is the same where the values match.
func (d *database) rows(query string) ([]string, error) {
	var arguments []any
	for name, v := range d.state.parameters {
		arguments = append(arguments, sql.Named(name, v))
	}
	rows, err := d.db.QueryContext(d.ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all []string
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(cell)
		}
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		all = append(all, fmt.Sprint(cells))
	}
	return all, rows.Err()
}

// cell is a value as text. 1.0 reads as 1, and other reals are cut to 13 digits.
type cell struct{ text string }

func (c *cell) String() string { return c.text }

func (c *cell) Scan(v any) error {
	switch number, isReal := v.(float64); {
	case !isReal:
		c.text = fmt.Sprintf("%#v", v)
	case number == math.Trunc(number) && math.Abs(number) < 1<<63:
		c.text = fmt.Sprint(int64(number))
	default:
		c.text = fmt.Sprintf("%.13g", number)
	}
	return nil
}

// answer runs a statement, in one of its two spellings, and returns all that can be seen of that. It changes nothing.
func (d *database) answer(s statement, spelling string) (string, error) {
	if s.isWrite() {
		return d.effect(s, spelling)
	}
	rows, err := d.rows(spelling)
	if !d.reference.sorts() {
		slices.Sort(rows)
	}
	return fmt.Sprint(rows), err
}

func (d *database) effect(s statement, spelling string) (effect string, err error) {
	if err := d.exec("BEGIN; SAVEPOINT script"); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, d.exec("ROLLBACK")) }()
	returned, err := d.runScript(spelling)
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok && refusal.Code()&0xff == lib.SQLITE_CONSTRAINT {
		returned, err = []string{"refused"}, nil
		// A script is one transaction, unless only the other has a BEGIN.
		if s.begins() || !d.reference.begins() && !d.candidate.begins() {
			err = d.exec("ROLLBACK TO script")
		}
	}
	if err != nil {
		return "", err
	}
	effect = fmt.Sprint(slices.Sorted(slices.Values(returned)))
	for _, table := range tables {
		rows, err := d.rows("SELECT * FROM " + table)
		if err != nil {
			return "", err
		}
		effect += fmt.Sprint(" ", table, slices.Sorted(slices.Values(rows)))
	}
	return effect, nil
}

func (d *database) runScript(script string) (returned []string, _ error) {
	for step := range strings.SplitSeq(script, ";") {
		if slices.Contains([]string{"BEGIN", "COMMIT", "END"}, strings.Fields(step)[0]) {
			continue
		}
		rows, err := d.rows(step)
		if err != nil {
			return nil, err
		}
		returned = append(returned, rows...)
	}
	return returned, nil
}
