package variants_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

func Example() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	shop, _ := sql.Open("sqlite", filepath.Join(folder, "shop.db"))
	defer shop.Close()
	if _, err := shop.Exec("CREATE TABLE orders (id INTEGER PRIMARY KEY, amount REAL CHECK (amount >= 0))"); err != nil {
		panic(err)
	}

	root := filepath.Join(folder, "state")
	tasks := snapshot.New(snapshot.Config{DataRoot: folder, StateRoot: root})
	defer tasks.Close()
	task, err := tasks.Register(ctx, snapshot.RegisterRequest{
		Name: "orders", Question: "How many orders are there?", DatabasePath: "shop.db", ReferenceSQL: "SELECT COUNT(*) FROM orders",
	})
	if err != nil {
		panic(err)
	}

	store := variants.New(root, tasks)
	defer store.Close()
	for _, amount := range []float64{0, -1} {
		reply, err := store.Add(ctx, variants.AddRequest{TaskID: task.TaskID, Name: "a cheap order", Operations: []operation.Operation{
			{Kind: operation.Insert, Table: "orders", Values: map[string]value.Value{"amount": value.Real(amount)}},
		}})
		fmt.Println(reply.RowsChanged, err)
	}
	// Output:
	// 1 <nil>
	// 0 constraint_violation: operations[0] (insert "orders"): CHECK constraint failed: amount >= 0
}
