package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flags
}

// Parse parses args and prints nothing. A flag may be spelled as its JSON field is, with
// underscores. The error is a [*verb.Error], with the nearest flag as the hint for an unknown one.
func Parse(flags *pflag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(flagName(name))
	})
	err := flags.Parse(args)
	if err == nil {
		return nil
	}
	refusal := verb.Errorf(verb.InvalidInput, "%.300s", err.Error())
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if cause, ok := errors.AsType[*verb.Error](invalid.Unwrap()); ok {
			return refusedAt("--"+invalid.GetFlag().Name, cause)
		}
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return refusal
	}
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, _, _ = strings.Cut(letters, "=")
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, f.Name)
		}
	})
	hint := verb.Suggest(flagName(typed), names)
	return refusal.WithHint(strings.Replace(hint, `"`, `"--`, 1))
}

// refusedAt puts the flag, variable or line at fault before an error's message. Its code and hint stay.
func refusedAt(place string, err error) error {
	cause := verb.AsError(err)
	return verb.Errorf(cause.Code, "%s: %s", place, cause.Message).WithHint(cause.Hint)
}

func flagName(argument string) string { return strings.ReplaceAll(argument, "_", "-") }
