package snapshot_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A bench is a data root with shop.db in it, and a state root.
type bench struct {
	*testing.T
	config snapshot.Config
	store  *snapshot.Store
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, config: snapshot.Config{DataRoot: t.TempDir(), StateRoot: filepath.Join(t.TempDir(), "state")}}
	b.write("shop.db", "CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT); INSERT INTO orders VALUES (1, 'first')")
	b.restart()
	return b
}

func (b *bench) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) refused(err error, code, naming string) {
	b.Helper()
	var refusal *verb.Error
	if !errors.As(err, &refusal) || refusal.Code != code || !strings.Contains(refusal.Message+refusal.Hint, naming) {
		b.Errorf("got %#v, want %s naming %q", err, code, naming)
	}
}

// restart stands for a new process: the store knows only what is on disk.
func (b *bench) restart() {
	store := snapshot.New(b.config)
	b.Cleanup(func() { store.Close() })
	b.store = store
}

func (b *bench) write(name, script string) {
	b.Helper()
	db, err := sql.Open("sqlite", filepath.Join(b.config.DataRoot, name))
	b.ok(err)
	_, err = db.Exec(script)
	b.ok(errors.Join(err, db.Close()))
}

func notesOf(name string) snapshot.RegisterRequest {
	return snapshot.RegisterRequest{Name: "notes", Question: "Which notes?", DatabasePath: name, ReferenceSQL: "SELECT note FROM orders"}
}

func (b *bench) register(request snapshot.RegisterRequest) snapshot.Task {
	b.Helper()
	reply, err := b.store.Register(b.Context(), request)
	b.ok(err)
	task, err := b.store.Task(b.Context(), reply.TaskID)
	b.ok(err)
	return task
}

// watching returns a context that notes whether a file was copied or hashed.
func (b *bench) watching() (ctx context.Context, worked *bool) {
	worked = new(bool)
	return verb.WithProgress(b.Context(), func(string, int, int) { *worked = true }), worked
}

func (b *bench) stored() []string {
	paths, err := filepath.Glob(filepath.Join(b.config.StateRoot, "snapshots", "*"))
	b.ok(err)
	return paths
}

func firstNote(db *snapshot.Database, release func(), err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer release()
	return sandbox.Run(context.Background(), db.Image, sandbox.Options{}, func(conn *sandbox.Conn) (string, error) {
		result, err := conn.Query("SELECT note FROM orders")
		if err != nil {
			return "", err
		}
		return result.Rows[0].Values()[0].String(), nil
	})
}

func (b *bench) reads(task snapshot.Task, want string) {
	b.Helper()
	if note, err := firstNote(b.store.Open(b.Context(), task)); note != want {
		b.Errorf("the snapshot says %q (%v), want %q", note, err, want)
	}
}

func TestTaskSurvivesARestart(t *testing.T) {
	b := newBench(t)
	request, seed := notesOf("shop.db"), int64(1<<62+1)
	request.Tags, request.Ordered, request.Seed = []string{" joins ", "", "joins", "ноль"}, new(true), &seed
	request.Assumptions = []assume.Assumption{{Kind: assume.NotNull, Table: "orders", Columns: []string{"note"}}}
	task := b.register(request)
	b.restart()
	again, err := b.store.Task(t.Context(), task.ID)
	b.ok(err)
	if !reflect.DeepEqual(task, again) || !slices.Equal(task.Tags, []string{"joins", "ноль"}) || task.Seed != seed ||
		task.Comparison != snapshot.Ordered || task.Reference.Rows != 1 || len(task.Assumptions) != 1 || task.Now.IsZero() {
		t.Errorf("stored %+v\nread %+v", task, again)
	}
	for _, typed := range []string{task.ID[:len(task.ID)-1], task.ID + "\r", "notes"} {
		_, err = b.store.Task(t.Context(), typed)
		b.refused(err, verb.NotFound, task.ID)
	}
}

func TestRefusedRegistrationLeavesNothing(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct {
		change       func(*snapshot.RegisterRequest)
		code, naming string
	}{
		{func(r *snapshot.RegisterRequest) { r.Name = " " }, verb.InvalidInput, "name"},
		{func(r *snapshot.RegisterRequest) { r.Name = strings.Repeat("я", 501) }, verb.InvalidInput, "500"},
		{func(r *snapshot.RegisterRequest) { r.Question = "" }, verb.InvalidInput, "question"},
		{func(r *snapshot.RegisterRequest) { r.Tags = make([]string, 51) }, verb.InvalidInput, "tags"},
		{func(r *snapshot.RegisterRequest) { r.Tags = []string{strings.Repeat("t", 101)} }, verb.InvalidInput, "tags[0]"},
		{func(r *snapshot.RegisterRequest) { r.Comparison = "bag" }, verb.InvalidInput, "comparison"},
		{func(r *snapshot.RegisterRequest) { r.BasedOn = "task_0" }, verb.NotFound, "based_on"},
		{func(r *snapshot.RegisterRequest) { r.DatabasePath = "shpo.db" }, verb.NotFound, "shop.db"},
		{func(r *snapshot.RegisterRequest) { r.DatabasePath = "../shop.db" }, "path_not_allowed", "data root"},
		{func(r *snapshot.RegisterRequest) { r.ReferenceSQL = "SELECT nope FROM orders" }, "invalid_reference", "nope"},
	} {
		request := notesOf("shop.db")
		c.change(&request)
		_, err := b.store.Register(t.Context(), request)
		b.refused(err, c.code, c.naming)
	}
	if list, err := b.store.List(t.Context(), snapshot.ListRequest{}); err != nil || len(list.Tasks)+len(b.stored()) > 0 {
		t.Errorf("left %v and %v (%v)", list.Tasks, b.stored(), err)
	}
}

func TestOnlyAChangedFileIsCopied(t *testing.T) {
	b := newBench(t)
	first := b.register(notesOf("shop.db"))
	b.restart()
	ctx, worked := b.watching()
	_, err := b.store.Register(ctx, notesOf("./shop.db"))
	if b.ok(err); *worked {
		t.Error("an unchanged file was copied or hashed again")
	}

	// The same size and modification time, and not even SQLite's change counter moves.
	path := filepath.Join(b.config.DataRoot, "shop.db")
	info, err := os.Stat(path)
	b.ok(err)
	data, err := os.ReadFile(path)
	b.ok(err)
	b.ok(os.WriteFile(path, bytes.Replace(data, []byte("first"), []byte("later"), 1), 0o600))
	b.ok(os.Chtimes(path, info.ModTime(), info.ModTime()))
	b.reads(b.register(notesOf("shop.db")), "later")
	b.reads(first, "first")

	b.ok(os.WriteFile(filepath.Join(b.config.DataRoot, "twin.db"), data, 0o600))
	if twin := b.register(notesOf("twin.db")); twin.Digest != first.Digest || len(b.stored()) != 2 {
		t.Errorf("two contents are stored as %v", b.stored())
	}
}

func TestDigestIsCheckedOnceForEachChangeOfStamp(t *testing.T) {
	b := newBench(t)
	task := b.register(notesOf("shop.db"))
	hashes := func() bool {
		b.restart()
		ctx, worked := b.watching()
		_, err := firstNote(b.store.Open(ctx, task))
		b.ok(err)
		return *worked
	}
	if hashes() {
		t.Error("a fresh snapshot was hashed again")
	}
	b.ok(os.Chtimes(b.stored()[0], time.Now(), time.Now()))
	if first, second := hashes(), hashes(); !first || second {
		t.Errorf("after a touch, one process hashed: %v, and the next: %v", first, second)
	}
}

func TestDamagedSnapshotIsNoticedAndMended(t *testing.T) {
	b := newBench(t)
	task := b.register(notesOf("shop.db"))
	path := b.stored()[0]
	alter := func() error {
		info, _ := os.Stat(path)
		data, _ := os.ReadFile(path)
		return errors.Join(os.WriteFile(path, bytes.Replace(data, []byte("first"), []byte("wrong"), 1), 0o600), os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	for naming, damage := range map[string]func() error{"digest": alter, "missing": func() error { return os.Remove(path) }} {
		b.ok(b.store.Close())
		b.ok(damage())
		_, err := firstNote(b.store.Open(t.Context(), task))
		b.refused(err, snapshot.Changed, naming)
		b.register(notesOf("shop.db"))
		b.reads(task, "first")
	}
	b.ok(alter()) // This time while it is open.
	_, err := firstNote(b.store.Open(t.Context(), task))
	b.refused(err, snapshot.Changed, "digest")
}

func TestLeftoversAreSwept(t *testing.T) {
	b := newBench(t)
	task := b.register(notesOf("shop.db"))
	folder := filepath.Dir(b.stored()[0])
	b.ok(os.Mkdir(filepath.Join(folder, "cf-scratch-A"), 0o700))
	for _, name := range []string{"cf-scratch-A.lock", "cf-scratch-A/copy", strings.Repeat("0", 64) + ".sqlite", "zz-not-ours.sqlite"} {
		b.ok(os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	b.restart()
	_, err := b.store.Task(t.Context(), task.ID)
	b.ok(err)
	if want := []string{filepath.Join(folder, task.Digest+".sqlite"), filepath.Join(folder, "zz-not-ours.sqlite")}; !slices.Equal(b.stored(), want) {
		t.Errorf("left %v, want %v", b.stored(), want)
	}
}

func TestConcurrentRegisterAndRemove(t *testing.T) {
	b := newBench(t)
	var group sync.WaitGroup
	for i := range 4 {
		if i == 2 {
			b.restart()
		}
		store := b.store
		group.Go(func() {
			for range 3 {
				reply, err1 := store.Register(t.Context(), notesOf("shop.db"))
				task, err2 := store.Task(t.Context(), reply.TaskID)
				_, err3 := firstNote(store.Open(t.Context(), task))
				_, err4 := firstNote(store.Inspect(t.Context(), "shop.db"))
				_, err5 := store.Remove(t.Context(), snapshot.TaskRequest{TaskID: task.ID})
				if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if left := b.stored(); len(left) > 0 {
		t.Errorf("with no task left, the state root holds %v", left)
	}
}

func TestInspectFollowsTheFileAndLeavesNothing(t *testing.T) {
	b, temporary := newBench(t), t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temporary)
	}
	held, release, err := b.store.Inspect(t.Context(), "shop.db")
	b.ok(err)
	ctx, worked := b.watching()
	if note, err := firstNote(b.store.Inspect(ctx, "shop.db")); note != "first" || *worked {
		t.Errorf("read %q (%v); copied again: %v", note, err, *worked)
	}
	b.write("shop.db", "UPDATE orders SET note = 'later'")
	if note, err := firstNote(b.store.Inspect(ctx, "shop.db")); note != "later" {
		t.Errorf("after a change, read %q (%v)", note, err)
	}
	b.ok(b.store.Close())
	if note, err := firstNote(held, release, nil); note != "first" {
		t.Errorf("a copy that was still held says %q (%v)", note, err)
	}
	left, _ := os.ReadDir(temporary)
	if _, err := os.Stat(b.config.StateRoot); err == nil || len(left) > 0 {
		t.Errorf("left a state root (%v) or temporary files %v", err, left)
	}
}

func TestShowAndListStaySmall(t *testing.T) {
	b := newBench(t)
	script := `BEGIN; CREATE TABLE wide (c0`
	for i := range 500 {
		script += fmt.Sprint(", c", i+1)
	}
	for i := range 400 {
		script += fmt.Sprintf("); CREATE TABLE t%d (id INTEGER PRIMARY KEY", i)
	}
	b.write("shop.db", script+`); CREATE TABLE last ("order id" INT NOT NULL UNIQUE REFERENCES orders, a, b, PRIMARY KEY (a, b)); COMMIT`)
	request := notesOf("shop.db")
	request.ReferenceSQL = `SELECT count(*) FROM "LAST", wide`
	ids := []string{b.register(request).ID, b.register(request).ID, b.register(request).ID}

	shown, err := b.store.Show(t.Context(), snapshot.TaskRequest{TaskID: ids[0]})
	b.ok(err)
	if text, _ := json.Marshal(shown); len(text) > 8000 || len(shown.Schema)+shown.TablesOmitted != 403 {
		t.Errorf("%d bytes, %d tables and %d omitted", len(text), len(shown.Schema), shown.TablesOmitted)
	}
	if wide := shown.Schema[0]; wide.Name != "wide" || wide.ColumnsOmitted == 0 || len(wide.Columns)+wide.ColumnsOmitted != 501 {
		t.Errorf("the first table is %+v", wide)
	}
	if got, want := strings.Join(shown.Schema[1].Columns[:2], ", "), `"order id" INT NOT NULL UNIQUE REFERENCES orders(id), a PART OF PRIMARY KEY`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	list, err := b.store.List(t.Context(), snapshot.ListRequest{Limit: new(2)})
	if err != nil || len(list.Tasks) != 2 || list.Tasks[0].TaskID != ids[2] || list.TasksOmitted != 1 {
		t.Errorf("listed %+v (%v)", list, err)
	}
	_, err = b.store.List(t.Context(), snapshot.ListRequest{Limit: new(0)})
	b.refused(err, verb.InvalidInput, "limit")
}

func TestStateRootIsNoPartOfTheDataRoot(t *testing.T) {
	b := newBench(t)
	b.config.StateRoot = filepath.Join(b.config.DataRoot, "state")
	b.restart()
	task := b.register(notesOf("shop.db"))
	for _, name := range []string{"state/snapshot.db", "state/snapshots/" + task.Digest + ".sqlite"} {
		_, err := b.store.Register(t.Context(), notesOf(name))
		b.refused(err, "path_not_allowed", "state root")
		_, _, err = b.store.Inspect(t.Context(), name)
		b.refused(err, "path_not_allowed", "state root")
	}
	b.config.StateRoot = b.config.DataRoot // Here the user has asked for it.
	b.restart()
	b.register(notesOf("shop.db"))
}
