package memory_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants"
)

// A correction that is taught on one query is made in another.
func Example() {
	ctx := context.Background()
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	shop, root := filepath.Join(folder, "shop.db"), filepath.Join(folder, "state")
	db := must(sql.Open("sqlite", shop))
	defer db.Close()
	must(db.Exec(`CREATE TABLE orders (id INTEGER PRIMARY KEY, day DATE, amount REAL, status TEXT NOT NULL)`))

	tasks := snapshot.New(snapshot.Config{StateRoot: root})
	defer tasks.Close()
	suites := variants.New(root, tasks)
	defer suites.Close()
	attempts := evaluate.New(root, tasks, suites)
	defer attempts.Close()
	lessons := memory.New(root, tasks, attempts)
	defer lessons.Close()

	proposed := must(lessons.Propose(ctx, memory.ProposeRequest{
		Title: "Cancelled orders never count", Rule: "Leave them out unless the question is about them.", DatabasePath: shop,
		FailingSQL: "SELECT sum(amount) FROM orders",
		PassingSQL: "SELECT sum(amount) FROM orders WHERE status <> 'cancelled'",
	}))
	must(lessons.Activate(ctx, memory.LessonRequest{LessonID: proposed.LessonID}))

	const draft = "SELECT day, count(*) FROM orders GROUP BY day"
	for _, l := range must(lessons.Retrieve(ctx, memory.RetrieveRequest{DatabasePath: shop, SQL: draft})).Lessons {
		fmt.Println(l.AlternativeSQL)
	}
	// Output: SELECT day, count(*) FROM orders WHERE status <> 'cancelled' GROUP BY day
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
