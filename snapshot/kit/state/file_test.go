package state_test

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

var formats = []string{
	"CREATE TABLE counter (n INTEGER); INSERT INTO counter VALUES (0) -- a final comment",
	"UPDATE counter SET n = n + 100;",
}

func open(t *testing.T, root string, migrations []string) *state.File {
	f := state.New(root, "test", migrations)
	t.Cleanup(func() { f.Close() })
	return f
}

// increment reads before it writes, so it loses an update unless Write is exclusive.
func increment(tx *sql.Tx) error {
	var n int
	if err := tx.QueryRow("SELECT n FROM counter").Scan(&n); err != nil {
		return err
	}
	_, err := tx.Exec("UPDATE counter SET n = ?", n+1)
	return err
}

func holds(t *testing.T, f *state.File, want int) {
	t.Helper()
	var n int
	err := f.Read(t.Context(), func(tx *sql.Tx) error { return tx.QueryRow("SELECT n FROM counter").Scan(&n) })
	if err != nil || n != want {
		t.Fatalf("the counter is %d (%v), want %d", n, err, want)
	}
}

func contents(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{"test.db", "test.db-wal"} {
		if data, err := os.ReadFile(filepath.Join(root, name)); err == nil {
			files[name] = string(data)
		}
	}
	return files
}

func TestLazyAndPrivate(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new #1", "100%")
	f := open(t, root, formats)
	if _, err := os.Stat(root); err == nil {
		t.Fatal("New touched the disk")
	}
	holds(t, f, 100)
	for name, want := range map[string]os.FileMode{"": 0o700, "test.db": 0o600, "test.db-wal": 0o600, "test.db-shm": 0o600} {
		if info, err := os.Stat(filepath.Join(root, name)); err != nil || info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%q: %v, %v; want mode %v", name, info, err, want)
		}
	}
}

func TestMigrationsRunOnceAndAtomically(t *testing.T) {
	root := t.TempDir()
	old := open(t, root, formats[:1])
	if err := old.Write(t.Context(), increment); err != nil {
		t.Fatal(err)
	}
	if err := open(t, root, append(formats[:2:2], "not SQL")).Write(t.Context(), increment); err == nil {
		t.Fatal("a broken migration succeeded")
	}
	holds(t, old, 1)
	holds(t, open(t, root, formats), 101)
	holds(t, open(t, root, formats), 101)
	if err := old.Write(t.Context(), increment); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("a program that was overtaken while it ran wrote with %v", err)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	clean, killed := t.TempDir(), t.TempDir()
	newer := open(t, clean, formats)
	holds(t, newer, 100)
	for name, data := range contents(t, clean) {
		if err := os.WriteFile(filepath.Join(killed, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	newer.Close()
	for _, root := range []string{clean, killed} {
		before, old := contents(t, root), open(t, root, formats[:1])
		var refusal *verb.Error
		if err := old.Write(t.Context(), increment); !errors.As(err, &refusal) || !strings.Contains(refusal.Message, "newer") {
			t.Errorf("got %v, want a refusal of the newer format", err)
		}
		if old.Close(); !maps.Equal(before, contents(t, root)) {
			t.Error("the refused file changed")
		}
	}
}

func TestFailedOrCancelledWriteStoresNothing(t *testing.T) {
	f, own := open(t, t.TempDir(), formats[:1]), errors.New("own")
	if err := f.Write(t.Context(), func(tx *sql.Tx) error { return errors.Join(increment(tx), own) }); !errors.Is(err, own) {
		t.Errorf("got %v, want the work's own error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := f.Write(ctx, func(tx *sql.Tx) error { cancel(); return increment(tx) }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	holds(t, f, 0)
}

func TestStorageFaultsAreExplained(t *testing.T) {
	root := t.TempDir()
	err := open(t, root, formats).Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec("PRAGMA max_page_count = 3; INSERT INTO counter VALUES (zeroblob(100000))")
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "is full") {
		t.Errorf("a write past the end of the space gave %v", err)
	}
	if err := os.WriteFile(filepath.Join(root, "other.db"), []byte(strings.Repeat("junk", 2000)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := state.New(root, "other", formats).Write(t.Context(), increment); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged file gave %v", err)
	}
}

func TestConcurrentFirstOpenLosesNoWrite(t *testing.T) {
	const writers, rounds = 8, 5
	root := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	for range writers {
		f := open(t, root, formats[:1])
		group.Go(func() {
			for range rounds {
				if err := errors.Join(f.Write(t.Context(), increment), f.Close()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	holds(t, open(t, root, formats[:1]), writers*rounds)
}
