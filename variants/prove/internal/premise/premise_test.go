package premise_test

import (
	"fmt"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// ask uses every fact about a player's team.
func ask(b *premise.Base) (kinds algebra.Kinds, keyed, refers bool) {
	team, player := b.Schema.Table("team"), b.Schema.Table("player")
	return b.Column(1, player.Column("team")).Kinds,
		b.HasKey(team, func(key []*schema.Column) bool { return key[0].Name == "code" }),
		b.HasReference(player, team, func(*schema.ForeignKey) bool { return true })
}

func TestEachFactThatIsUsedIsListedOnce(t *testing.T) {
	b := fixture.Facts(t)
	ask(b)
	if kinds, keyed, refers := ask(b); kinds != algebra.Int || !keyed || !refers {
		t.Errorf("kinds %b, keyed %t, refers %t; want integers, a key and a reference", kinds, keyed, refers)
	}
	const want = "[player.team holds only integers player.team is NOT NULL team(code) is unique player(team) references team(id)]"
	if got := fmt.Sprint(*b.Used); got != want {
		t.Errorf("used %s; want %s", got, want)
	}
}

func TestAWithheldFactIsNotUsed(t *testing.T) {
	b := fixture.Facts(t)
	b.Allow = func(premise.Fact) bool { return false }
	if kinds, keyed, refers := ask(b); kinds != premise.Stored(schema.Integer) || keyed || refers || len(*b.Used) > 0 {
		t.Errorf("kinds %b, keyed %t, refers %t, used %v; want only what the affinity says, and nothing used", kinds, keyed, refers, *b.Used)
	}
}

func TestOnlyKeysOutlastAWrite(t *testing.T) {
	if kinds, keyed, refers := ask(fixture.Facts(t).AfterWrite()); kinds != premise.Stored(schema.Integer) || !keyed || refers {
		t.Errorf("kinds %b, keyed %t, refers %t; want the key alone", kinds, keyed, refers)
	}
}
