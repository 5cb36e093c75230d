// Command null-variants is a replacement for cf-variant generate. Where that builds small
// databases from the reference, this starts from today's rows and blanks one column of
// one row, for each column that may be NULL:
//
//	cf-snapshot show --task-id ID | null-variants | cf-variant add
//
// It imports nothing from the product. It opens the task's source file, read-only, and
// covers the tables that have a primary key of one integer column.
package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite"
)

type task struct {
	ID           string          `json:"task_id"`
	DatabasePath string          `json:"database_path"`
	Error        json.RawMessage `json:"error"`
}

// variant is a request for cf-variant add.
type variant struct {
	TaskID     string   `json:"task_id"`
	Name       string   `json:"name"`
	Partition  string   `json:"partition"`
	Operations []update `json:"operations"`
}

type update struct {
	Kind   string            `json:"kind"`
	Table  string            `json:"table"`
	Values map[string]*int64 `json:"values"`
	Where  map[string]int64  `json:"where"`
}

// nullable is a column that may be NULL, with the key of its table.
type nullable struct{ table, key, column string }

const nullableColumns = `
	SELECT t.name, k.name, c.name
	FROM pragma_table_list t, pragma_table_info(t.name) k, pragma_table_info(t.name) c
	WHERE t.type = 'table' AND k.pk = 1 AND c.pk = 0 AND NOT c."notnull"
	  AND (SELECT max(pk) FROM pragma_table_info(t.name)) = 1
	ORDER BY t.name, c.cid`

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: cf-snapshot show --task-id ID | null-variants | cf-variant add")
	}
	flag.Parse()
	log.SetFlags(0)
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var t task
		err := in.Decode(&t)
		if errors.Is(err, io.EOF) {
			return
		} else if err == nil {
			err = generate(t, out)
		}
		if err != nil {
			log.Fatal("null-variants: ", err)
		}
	}
}

func generate(t task, out *json.Encoder) error {
	if t.DatabasePath == "" {
		return fmt.Errorf("the input is not a task from cf-snapshot show %s", t.Error)
	}
	path := t.DatabasePath
	if !filepath.IsAbs(path) {
		path = filepath.Join(os.Getenv("CF_DATA_ROOT"), path)
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?mode=ro")
	if err != nil {
		return err
	}
	defer db.Close()
	columns, err := findNullable(db)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, c := range columns {
		var first, last sql.NullInt64
		query := fmt.Sprintf("SELECT min(%[1]s), max(%[1]s) FROM %s WHERE %s IS NOT NULL AND typeof(%[1]s) = 'integer'",
			quote(c.key), quote(c.table), quote(c.column))
		if err := db.QueryRow(query).Scan(&first, &last); err != nil {
			return err
		}
		if first.Valid {
			err = out.Encode(c.blank(t, "practice", first.Int64))
		}
		if err == nil && last != first {
			err = out.Encode(c.blank(t, "holdout", last.Int64))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func findNullable(db *sql.DB) ([]nullable, error) {
	rows, err := db.Query(nullableColumns)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var columns []nullable
	for rows.Next() {
		var c nullable
		if err := rows.Scan(&c.table, &c.key, &c.column); err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, rows.Err()
}

func (c nullable) blank(t task, partition string, row int64) variant {
	return variant{t.ID, "NULL in " + c.table + "." + c.column, partition, []update{
		{"update", c.table, map[string]*int64{c.column: nil}, map[string]int64{c.key: row}},
	}}
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
