package cli

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func (v Verb[S, Request, Reply]) run(ctx context.Context, tool Tool[S], s *session, args []string) Exit {
	s.document = v.Write != nil
	s.addFormats(slices.Sorted(maps.Keys(v.Formats)))
	own, all := newFlags(), newFlags()
	arguments := defineArguments(own, s.flags, reflect.TypeFor[Request]())
	if v.Flags != nil {
		v.Flags(own)
	}
	all.AddFlagSet(own)
	all.AddFlagSet(s.flags)
	if err := Parse(all, args); err != nil {
		return s.refuse(err)
	}
	switch {
	case s.help:
		return s.print(v.usage(s, own))
	case s.version:
		return s.printVersion()
	}
	if err := s.checkFormat(); err != nil {
		return s.refuse(err)
	}
	config, err := s.settings.Config()
	if err != nil {
		return s.refuse(err)
	}
	if s.log = s.settings.Logger(s.stderr.file); s.quiet {
		s.log = s.log.Level(max(s.log.GetLevel(), zerolog.ErrorLevel))
	}
	ctx = s.log.WithContext(ctx)
	service, closers := tool.Open(config)
	defer func() {
		for _, closer := range closers {
			if err := closer.Close(); err != nil {
				s.log.Warn().Err(err).Msg("could not close the state")
			}
		}
	}()

	in := input{stdin: s.stdin, arguments: arguments, forms: v.Forms, unread: v.NoInput}
	words, err := arguments.takeFiles(all.Args())
	if err == nil {
		in.forced, err = finalDash(all, words)
	}
	if err == nil {
		in.overrides, in.tookInput, err = arguments.collect(s.stdin)
	}
	if err == nil && v.Source != nil {
		in.listed, err = v.Source(ctx, config, in.overrides)
	}
	if err == nil {
		err = in.choose()
	}
	if err != nil {
		return s.refuse(err)
	}
	return (&stream[S, Request, Reply]{Verb: v, session: s, input: in, service: service}).serve(ctx)
}

// finalDash reports whether the only argument that is not a flag is "-".
func finalDash(flags *pflag.FlagSet, args []string) (bool, error) {
	i := slices.IndexFunc(args, func(arg string) bool { return arg != "-" })
	if i < 0 {
		return len(args) > 0, nil
	}
	hint := "Every argument is a flag, and SQL needs quotes around it. See --help."
	kind, _, _ := strings.Cut(args[i], "_")
	switch {
	case args[i] == "true" || args[i] == "false":
		hint = "Join it to its flag with =, as in --generate=false."
	case flags.Lookup(kind+"-id") != nil:
		hint = "Put --" + kind + "-id before it."
	case strings.HasSuffix(args[i], ".json") || strings.HasSuffix(args[i], ".jsonl"):
		hint = "Requests come on standard input: put < before the file's name."
	}
	return false, verb.Errorf(verb.InvalidInput, "unexpected argument %.80q", args[i]).WithHint(hint)
}
