// Package empty builds a database with the schema of another and no rows.
//
// Running each CREATE statement would take quadratic time, and would fail on a definition that names
// a function or collation of the application's own. So the rows of sqlite_schema are copied as they
// are, and each table and index is given an empty page.
package empty

import (
	"bytes"
	"context"
	"encoding/binary"
	"regexp"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Small pages make each of a search's thousands of transactions cheap.
const pageSize = 1024

// Places and values of SQLite's file format.
const (
	pageCountAt, schemaFormatAt, encodingAt = 28, 44, 56
	newestSchemaFormat                      = 4
	contentStartAt                          = 5
	tableLeaf, indexLeaf                    = 0x0d, 0x0a
)

var encodings = map[string]uint32{"UTF-8": 1, "UTF-16le": 2, "UTF-16be": 3}

// An object is a row of sqlite_schema.
type object struct {
	kind, name, table, sql value.Value
	root                   int64
	virtual                bool
}

// Like returns an empty database with the objects of an image, which s describes.
func Like(ctx context.Context, image *sandbox.Image, s *schema.Schema) (*sandbox.Image, error) {
	listed, err := sandbox.Run(ctx, image, sandbox.Options{}, func(conn *sandbox.Conn) (*value.Result, error) {
		return conn.Query("SELECT type, name, tbl_name, sql, rootpage FROM sqlite_schema ORDER BY rowid")
	})
	if err != nil {
		return nil, err
	}
	file, err := write(ctx, nil, func(conn *sandbox.Conn) error {
		return execAll(conn, "PRAGMA page_size = "+value.Integer(pageSize).SQL(), "PRAGMA user_version = 0")
	})
	if err != nil {
		return nil, err
	}
	var objects []object
	for _, row := range listed.Rows {
		v := row.Values()
		o, owner := object{kind: v[0], name: v[1], table: v[2], sql: v[3]}, s.Table(v[2].String())
		// This leaves out statistics, and the shadow tables that a virtual table will make for itself.
		if owner == nil && o.name.String() != "sqlite_sequence" {
			continue
		}
		if o.virtual = owner != nil && owner.Virtual; v[4].Int() != 0 {
			file = appendLeaf(file, o.kind.String() == "index" || owner != nil && owner.WithoutRowID)
			o.root = int64(len(file) / pageSize)
		}
		objects = append(objects, o)
	}
	binary.BigEndian.PutUint32(file[pageCountAt:], uint32(len(file)/pageSize))
	binary.BigEndian.PutUint32(file[schemaFormatAt:], newestSchemaFormat)
	binary.BigEndian.PutUint32(file[encodingAt:], encodings[s.Encoding])
	if file, err = write(ctx, file, func(conn *sandbox.Conn) error { return define(conn, objects) }); err != nil {
		return nil, err
	}
	return sandbox.NewImage(bytes.NewReader(file), int64(len(file))), nil
}

func appendLeaf(file []byte, index bool) []byte {
	var page [pageSize]byte
	if page[0] = tableLeaf; index {
		page[0] = indexLeaf
	}
	binary.BigEndian.PutUint16(page[contentStartAt:], pageSize)
	return append(file, page[:]...)
}

var tokenizerOption = regexp.MustCompile(`(?i)([(,]\s*)tokenize\s*=\s*(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+)`)

// define creates the virtual tables first, while the schema that SQLite has parsed is still small.
// One that cannot be created is listed all the same, and fails when it is used.
func define(conn *sandbox.Conn, objects []object) error {
	for _, o := range objects {
		if !o.virtual {
			continue
		}
		// Only its shadow tables are kept, and they do not depend on the tokenizer, which may be missing.
		if err := conn.Exec(tokenizerOption.ReplaceAllString(o.sql.String(), "${1}tokenize = ascii")); err != nil &&
			sandbox.AsFailure(err) == nil {
			return err
		}
	}
	if err := execAll(conn, "PRAGMA writable_schema = ON", "BEGIN", "DELETE FROM sqlite_schema WHERE rootpage = 0"); err != nil {
		return err
	}
	insert, err := conn.Prepare("INSERT INTO sqlite_schema VALUES (?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, o := range objects {
		if err := insert.Exec(o.kind, o.name, o.table, value.Integer(o.root), o.sql); err != nil {
			return err
		}
	}
	return conn.Exec("COMMIT")
}

// write returns a database file as some work leaves it.
func write(ctx context.Context, file []byte, work func(*sandbox.Conn) error) ([]byte, error) {
	image := sandbox.NewImage(bytes.NewReader(file), int64(len(file)))
	return sandbox.Run(ctx, image, sandbox.Options{Synthetic: true}, func(conn *sandbox.Conn) ([]byte, error) {
		if err := work(conn); err != nil {
			return nil, err
		}
		var written bytes.Buffer
		_, err := conn.WriteTo(&written)
		return written.Bytes(), err
	})
}

func execAll(conn *sandbox.Conn, statements ...string) error {
	for _, sql := range statements {
		if err := conn.Exec(sql); err != nil {
			return err
		}
	}
	return nil
}
