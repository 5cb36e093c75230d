package snapshot_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNearestStaysInTheDataRootAndTheWorkTree(t *testing.T) {
	const name = "cf-eval.yaml"
	b := newBench(t)
	outside := filepath.Join(filepath.Dir(b.config.DataRoot), name)
	b.ok(os.WriteFile(outside, nil, 0o600))
	put := func(file string) {
		path := filepath.Join(b.config.DataRoot, file)
		b.ok(os.MkdirAll(filepath.Dir(path), 0o700))
		b.ok(os.WriteFile(path, nil, 0o600))
	}
	finds := func(database, want string) {
		t.Helper()
		place, _, err := b.store.Nearest(database, name)
		if b.ok(err); place.Name != want {
			t.Errorf("the nearest to %s is %q, want %q", database, place.Name, want)
		}
	}
	put("app/db/migrations/1.sql")
	finds("shop.db", "")
	if os.Symlink(outside, filepath.Join(b.config.DataRoot, "app", "db", name)) == nil {
		finds("app/db/migrations", "")
	}
	put(name)
	finds("app/db/migrations", name)
	put("app/.git")
	finds("app/db/migrations", "")
	put("app/" + name)
	finds("app/db/migrations/1.sql", "app/"+name)
	put("app/db/migrations/" + name)
	finds(filepath.Join(b.config.DataRoot, "app/db/migrations"), "app/db/migrations/"+name)
}
