// Package clitest runs the testscript scenarios of a command-line tool.
package clitest

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	_ "modernc.org/sqlite" // The driver that scripts make their databases with.

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Commands are further commands for scripts, by name.
type Commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

const shop = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount REAL NOT NULL CHECK (amount >= 0));
INSERT INTO customers VALUES (1, 'private-a'), (2, 'private-b');
INSERT INTO orders VALUES (1, 1, 10.0), (2, 2, 20.0), (3, 1, 30.0);`

// Run runs each script in testdata. A script starts with shop.db, which has customers (id, name)
// and three orders (id, customer, amount), and a state root of its own. With UPDATE_SCRIPTS=1 in
// the environment, files that fail a cmp are rewritten. Besides more, it has these commands:
//
//	task JSON             register a task with the library, and set $task
//	status N COMMAND...   run a command that must exit with status N
//	keep NAME FIELD       set $NAME to a string field of the first reply in stdout
func Run(t *testing.T, more Commands) {
	commands := Commands{"task": task, "status": status, "keep": keep}
	maps.Copy(commands, more)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands, UpdateScripts: os.Getenv("UPDATE_SCRIPTS") == "1",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CF_STATE_ROOT", filepath.Join(env.WorkDir, "state"))
			db, err := sql.Open("sqlite", filepath.Join(env.WorkDir, "shop.db"))
			if err != nil {
				return err
			}
			_, err = db.Exec(shop)
			return errors.Join(err, db.Close())
		},
	})
}

func task(ts *testscript.TestScript, _ bool, args []string) {
	var request snapshot.RegisterRequest
	given, err := verb.Parse([]byte(args[0]))
	ts.Check(err)
	defaults := verb.Arguments{"name": []byte(`"orders"`), "question": []byte(`"How many?"`), "database_path": []byte(`"shop.db"`)}
	ts.Check(defaults.Decode(&request, given))
	store := snapshot.New(snapshot.Config{StateRoot: ts.Getenv("CF_STATE_ROOT"), DataRoot: ts.MkAbs(".")})
	defer store.Close()
	reply, err := store.Register(context.Background(), request)
	ts.Check(err)
	ts.Setenv("task", reply.TaskID)
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d", got)
	}
}

func keep(ts *testscript.TestScript, _ bool, args []string) {
	var reply verb.Arguments
	var value string
	ts.Check(json.NewDecoder(strings.NewReader(ts.ReadFile("stdout"))).Decode(&reply))
	ts.Check(json.Unmarshal(reply[args[1]], &value))
	ts.Setenv(args[0], value)
}
