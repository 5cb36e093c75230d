package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
)

// Select returns a value for each row of a query. Fields lists where the row's columns go in the value.
func Select[T any](ctx context.Context, tx *sql.Tx, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var selected []T
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		selected = append(selected, value)
	}
	return selected, rows.Err()
}

// SelectJSON decodes the one column of each row of a query.
func SelectJSON[T any](ctx context.Context, tx *sql.Tx, query string, args ...any) ([]T, error) {
	return Select(ctx, tx, func(value *T) []any { return []any{JSON(value)} }, query, args...)
}

// JSON returns a field for a column that holds the JSON of what into points to.
func JSON(into any) sql.Scanner { return jsonColumn{into} }

type jsonColumn struct{ into any }

func (c jsonColumn) Scan(column any) error {
	switch text := column.(type) {
	case string:
		return json.Unmarshal([]byte(text), c.into)
	case []byte:
		return json.Unmarshal(text, c.into)
	}
	return fmt.Errorf("%T is not JSON text", column)
}
