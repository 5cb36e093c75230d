package variants_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/counterfactual-agent/cf/variants"
)

func TestFormatOneIsMigrated(t *testing.T) {
	fixture, err := zip.OpenReader("../examples/faults/testdata/state-v1.zip")
	if os.IsNotExist(err) {
		t.Skip("the module is outside its workspace")
	}
	b := newBench(t)
	b.ok(err)
	defer fixture.Close()
	b.ok(os.CopyFS(filepath.Join(b.folder, "state"), fixture))
	id := b.query("state/variants.db", "SELECT task_id FROM cases WHERE NOT generated")
	want := b.query("state/variants.db", `SELECT format('{%d %d}', sum(partition = 'practice'), sum(partition = 'holdout'))
		FROM cases WHERE NOT generated AND task_id = '`+id+"'")

	shown := b.show(variants.ShowRequest{TaskID: id})
	if got := fmt.Sprint(shown.VariantCounts); got != want {
		t.Errorf("the counts are %s, want %s", got, want)
	}
	if v := b.show(variants.ShowRequest{TaskID: id, VariantID: shown.Variants[0].VariantID}).Variants[0]; len(v.Operations) == 0 || v.Parameters != nil {
		t.Errorf("the first variant is %+v", v)
	}
	// A program of format 1 refuses both files from now on, and so cannot misread what they hold.
	for _, name := range []string{"state/variants.db", "state/snapshot.db"} {
		if version := b.query(name, "PRAGMA user_version"); version == "1" {
			t.Errorf("%s has format %s, want a later one", name, version)
		}
	}
}

func BenchmarkAddToOneTask(b *testing.B) {
	for _, n := range []int64{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			shop := newBench(b)
			for b.Loop() {
				task := shop.task()
				for amount := range n {
					shop.add(order(task, variants.Practice, amount))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(int64(b.N)*n), "µs/variant")
		})
	}
}
