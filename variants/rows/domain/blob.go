package domain

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// blob holds bytes.
type blob struct{}

func (blob) Ordinary(k int) value.Value { return value.Blob([]byte{byte((k + 1) >> 8), byte(k + 1)}) }

func (blob) Fit(v value.Value) (value.Value, bool) { return v, v.Kind() == value.KindBlob }

func (blob) Around(h Hints) []value.Value {
	blobs := slices.Clone(h.Literals)
	for _, n := range h.Lengths {
		for length := max(0, n-1); length <= min(n+1, longestCut); length++ {
			blobs = append(blobs, blobOf(length))
		}
	}
	return blobs
}

func blobOf(length int) value.Value { return value.Blob([]byte(ofLength(length))) }

func (blob) Relaxed(Hints) []value.Value { return nil }

func (blob) Edge(_ *rand.Rand, ordinary value.Value, _ time.Time) value.Value { return ordinary }

func (blob) Near(_ *rand.Rand, v value.Value) (value.Value, bool) { return v, false }

func (blob) Unusual(v value.Value, c Constants) []value.Value {
	own := v.String()
	var blobs []value.Value
	for _, content := range append([]string{"a", "aa", "", "\xff", "é", own + "\x00", own + "\xab"}, c.Texts...) {
		blobs = append(blobs, value.Blob([]byte(content)))
	}
	for _, end := range []string{"\x00", "\xff"} { // These keep its length.
		blobs = append(blobs, value.Blob([]byte(end+own[min(1, len(own)):])), value.Blob([]byte(own[:max(0, len(own)-1)]+end)))
	}
	for _, n := range c.sizes(LongestText) {
		blobs = append(blobs, blobOf(n), blobOf(n+1))
	}
	return blobs
}

func (blob) Line() Line { return nil }
