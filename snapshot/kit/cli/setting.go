package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// setting is a flag that keeps its text as typed, so that it can be passed on exactly.
type setting[T any] struct {
	into       *T
	kind, text string
	parse      func(string) (T, error)
}

func newSetting[T any](into *T, kind, text string, parse func(string) (T, error)) *setting[T] {
	return &setting[T]{into, kind, text, parse}
}

func (s *setting[T]) Type() string   { return s.kind }
func (s *setting[T]) String() string { return s.text }

func (s *setting[T]) Set(text string) error {
	value, err := s.parse(text)
	if err == nil {
		*s.into, s.text = value, text
	}
	return err
}

func duration(into *time.Duration) *setting[time.Duration] {
	return newSetting(into, "time", into.String(), func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil {
			d, err = time.ParseDuration(text + "s")
		}
		if err != nil || d <= 0 {
			return 0, verb.Errorf(verb.InvalidInput, "%.40q is not a time above zero, such as 30s or 2m", text)
		}
		return d, nil
	})
}

func count[T int | int64](into *T) *setting[T] {
	return newSetting(into, "number", strconv.FormatInt(int64(*into), 10), func(text string) (T, error) {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || n < 1 || n > 1<<62 || n != math.Trunc(n) {
			return 0, verb.Errorf(verb.InvalidInput, "%.40q is not a whole number above zero, such as 5000 or 1e6", text)
		}
		return T(n), nil
	})
}

func size(into *int64) *setting[int64] {
	text := strings.NewReplacer(".0", "", " ", "").Replace(humanize.IBytes(uint64(*into)))
	return newSetting(into, "size", text, func(text string) (int64, error) {
		// The library drops commas, which would turn a decimal comma into ten times the size.
		n, err := humanize.ParseBytes(text)
		if err != nil || n < 1 || n > 1<<62 || strings.Contains(text, ",") {
			return 0, verb.Errorf(verb.InvalidInput, "%.40q is not a size above zero, such as 500MB or 1.5GiB", text)
		}
		return int64(n), nil
	})
}
