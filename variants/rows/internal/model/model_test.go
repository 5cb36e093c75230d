package model_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

func TestOnlyWhatMattersIsInPlay(t *testing.T) {
	testbench.Run(t, fixture.Shop, []string{"SELECT cents FROM sale WHERE customer = :who"}, func(b *testbench.Bench) {
		for name, wantRead := range map[string]bool{"sale.cents": true, ":who": true, "sale.day": false, "customer.name": false} {
			if c := b.Column(name); c == nil || c.Read != wantRead {
				t.Errorf("%s: got %+v, want it in play, and read: %t", name, c, wantRead)
			}
		}
		if b.Column("customer.city") != nil {
			t.Error("customer.city is in play, want it left to its default")
		}
		if first := b.Model.Tables[0].Name; first != "customer" {
			t.Errorf("%s comes first, want the parent", first)
		}
	})
}

const tree = "CREATE TABLE node (id INTEGER PRIMARY KEY, parent INT REFERENCES node)"

func TestPrunedDropsOrphansInTurn(t *testing.T) {
	testbench.Run(t, tree, []string{"SELECT * FROM node"}, func(b *testbench.Bench) {
		s := b.State("node(id, parent) VALUES (1, NULL), (2, 1), (3, 2), (4, NULL)")
		if got := s.Without(0, 1).Pruned().Len(); got != 1 {
			t.Errorf("got %d rows, want the other root alone", got)
		}
	})
}

func TestAcyclicDropsACycleAndWhatHangsOnIt(t *testing.T) {
	testbench.Run(t, tree, []string{"SELECT * FROM node"}, func(b *testbench.Bench) {
		s := b.State("node(id, parent) VALUES (1, 2), (2, 1), (3, 2), (4, NULL), (5, 4)")
		if got := b.Model.Acyclic(s).Len(); got != 2 {
			t.Errorf("got %d rows, want 4 and 5 alone", got)
		}
	})
}

func TestATableThatFeedsAnotherIsRead(t *testing.T) {
	const script = "CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TRIGGER feed AFTER INSERT ON a BEGIN INSERT INTO b VALUES (new.n); END"
	testbench.Run(t, script, []string{"SELECT n FROM b"}, func(b *testbench.Bench) {
		if c := b.Column("a.n"); c == nil || !c.Read {
			t.Errorf("got %+v, want a.n read", c)
		}
	})
}
