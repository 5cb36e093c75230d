package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Settings are the flags that all programs share: the two roots, the budgets and the log level.
// Each can also be set in the environment: --state-root is CF_STATE_ROOT.
type Settings struct {
	flags  *pflag.FlagSet
	config snapshot.Config
	level  zerolog.Level
}

// NewSettings defines the settings among flags.
func NewSettings(flags *pflag.FlagSet) *Settings {
	s := &Settings{flags: newFlags(), level: zerolog.InfoLevel, config: snapshot.Config{
		Limits: sandbox.DefaultLimits(), MaxDatabaseBytes: snapshot.DefaultMaxDatabaseBytes, CopyTimeout: snapshot.DefaultCopyTimeout,
	}}
	c, f := &s.config, s.flags
	f.Var(newSetting(&c.StateRoot, "folder", "", parseFolder), "state-root",
		"Where tasks, snapshots and lessons are kept; else $CF_STATE_ROOT, else the user's state folder.")
	f.Var(newSetting(&c.DataRoot, "folder", "", parseFolder), "data-root",
		"Database paths are relative to this folder and cannot leave it; else $CF_DATA_ROOT.")
	f.Var(duration(&c.Limits.Time), "query-timeout", "Time for one query.")
	f.Var(count(&c.Limits.Steps), "max-steps", "SQLite steps for one query.")
	f.Var(count(&c.Limits.Rows), "max-rows", "Rows in one result.")
	f.Var(size(&c.Limits.Bytes), "max-result-bytes", "Size of one result.")
	f.Var(size(&c.Limits.Memory), "max-memory", "SQLite's memory for one query.")
	f.Var(size(&c.MaxDatabaseBytes), "max-database-bytes", "Size of a database.")
	f.Var(duration(&c.CopyTimeout), "copy-timeout", "Time to copy a database.")
	f.Var(newSetting(&c.Migrations.Tool, "tool", "", parseTool), "migration-tool",
		"The tool that runs a folder of migrations, if its files do not show that.")
	f.Var(newSetting(&s.level, "level", "info", parseLevel), "log-level", "One of "+strings.Join(levels, ", ")+".")
	flags.AddFlagSet(f)
	return s
}

func variable(flag string) string {
	return "CF_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Config returns the settings once the flags are parsed. Call it before the other methods:
// it reads the environment for the flags that were not given.
func (s *Settings) Config() (snapshot.Config, error) {
	var err error
	s.flags.VisitAll(func(f *pflag.Flag) {
		if value := os.Getenv(variable(f.Name)); value != "" && !f.Changed && err == nil {
			if err = f.Value.Set(value); err != nil {
				err = refusedAt(variable(f.Name), err)
			}
		}
	})
	if s.config.StateRoot == "" {
		// Without a home folder the root stays empty, and only a verb that needs state complains.
		s.config.StateRoot, _ = state.DefaultRoot()
	}
	return s.config, err
}

// Environ returns NAME=value for each setting, to hand them all to a child process.
func (s *Settings) Environ() []string {
	roots := map[string]string{"state-root": s.config.StateRoot, "data-root": s.config.DataRoot}
	var environ []string
	s.flags.VisitAll(func(f *pflag.Flag) {
		value := f.Value.String()
		if root := roots[f.Name]; root != "" {
			value = root
			if absolute, err := filepath.Abs(root); err == nil {
				value = absolute
			}
		}
		environ = append(environ, variable(f.Name)+"="+value)
	})
	return environ
}

// Logger returns a log that writes JSON lines to w, or plain lines if w is a terminal.
func (s *Settings) Logger(w io.Writer) zerolog.Logger {
	if file, ok := w.(*os.File); ok && (screen{file}).terminal() {
		w = zerolog.ConsoleWriter{Out: w, NoColor: !screen{file}.colour(), TimeFormat: time.TimeOnly}
	}
	return zerolog.New(zerolog.SyncWriter(w)).Level(s.level).With().Timestamp().Logger()
}

var levels = []string{"debug", "info", "warn", "error", "off"}

func parseLevel(text string) (zerolog.Level, error) {
	switch name := strings.ToLower(text); {
	case name == "off":
		return zerolog.Disabled, nil
	case slices.Contains(levels, name):
		return zerolog.ParseLevel(name)
	}
	return 0, verb.Errorf(verb.InvalidInput, "the level must be one of %s", strings.Join(levels, ", ")).WithHint(verb.Suggest(text, levels))
}

// parseFolder refuses an empty name, which an unset shell variable gives: it would lift the
// confinement of a data root, or write to the user's own state. It expands ~, which no shell
// does after = or in the configuration of an MCP client.
func parseFolder(text string) (string, error) {
	if text == "" {
		return "", verb.Errorf(verb.InvalidInput, "the folder's name is empty")
	}
	if rest, ok := strings.CutPrefix(text, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return text, nil
}

func parseTool(text string) (string, error) {
	return text, snapshot.MigrationOptions{Tool: text}.Check()
}
