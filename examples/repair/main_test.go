package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var everyRule = regexp.MustCompile("")

func folderWith(t *testing.T, rules string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"shop.sql": "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total REAL NOT NULL, status TEXT NOT NULL);",
		"shop.txt": "\ufeff" + strings.ReplaceAll(rules, "\n", "\r\n"),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestEachOutcomeIsCounted(t *testing.T) {
	var out strings.Builder
	err := run(&out, folderWith(t, `rule: Void orders never count.
teach: SELECT max(total) FROM orders{{ => WHERE status <> 'void'}}
break: SELECT id FROM orders WHERE total > 5{{ => AND status <> 'void'}}
break: SELECT count({{customer => *}}) FROM orders WHERE status = 'paid'
keep: SELECT id FROM orders WHERE status = 'void'
break: SELECT min(total) FROM orders{{ => WHERE status = 'paid'}}
keep: SELECT total FROM orders
`), everyRule)
	want := `Void orders never count.
  edit: Wherever orders is read, require orders.status <> 'void'.
  missed: SELECT count(customer) FROM orders WHERE status = 'paid'
  misrepaired: SELECT min(total) FROM orders
    as: SELECT min(total) FROM orders WHERE status <> 'void'
  flagged: SELECT total FROM orders
    as: SELECT total FROM orders WHERE status <> 'void'
Rules: 1. Of 3 drafts that break one, lessons repair 1 and misrepair 1; an audit without them repairs 1.
Of 2 other drafts, lessons flag 1.
`
	if err != nil || out.String() != want {
		t.Errorf("got error %v and\n%s\nwant\n%s", err, out.String(), want)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	err := run(new(strings.Builder), folderWith(t, "rule: A rule.\nbrake: SELECT 1\n"), everyRule)
	if err == nil || !strings.Contains(err.Error(), "shop.txt:2") {
		t.Errorf("got %v; want an error that names shop.txt:2", err)
	}
}
