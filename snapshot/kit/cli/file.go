package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// ReadFile returns a text file of at most limit bytes, as UTF-8 with LF line ends, whichever
// system saved it. The error is a [*verb.Error], with the nearest name as the hint for a missing file.
func ReadFile(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // No folder, no hint.
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return "", verb.Errorf(verb.NotFound, "there is no file %q", path).WithHint(verb.Suggest(filepath.Base(path), names))
	}
	if err != nil {
		return "", verb.Errorf(verb.InvalidInput, "%v", err)
	}
	defer file.Close()
	return readText(file, limit)
}

// ReadInput is [ReadFile] for standard input. It refuses a terminal.
func ReadInput(limit int64) (string, error) { return readText(os.Stdin, limit) }

func readText(file *os.File, limit int64) (string, error) {
	if (screen{file}).terminal() {
		return "", ErrTerminal
	}
	content, err := io.ReadAll(io.LimitReader(decoded(file), limit+1))
	switch {
	case err != nil:
		return "", verb.Errorf(verb.InvalidInput, "%v", err)
	case int64(len(content)) > limit:
		return "", verb.Errorf(verb.InvalidInput, "%q is larger than the limit of %d MiB", file.Name(), limit>>20)
	case !utf8.Valid(content) || strings.Contains(string(content), "\x00"):
		return "", verb.Errorf(verb.InvalidInput, "%q is not UTF-8 text", file.Name()).WithHint("Save the file as UTF-8.")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), nil
}

// ErrTerminal refuses to wait for typed input.
var ErrTerminal = verb.Errorf(verb.InvalidInput, "standard input is a terminal").
	WithHint("Pipe the input in, or redirect it from a file.")

// decoded follows a byte order mark, and leaves other input as it is.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// isRegular reports whether a file could be read a second time, unlike a pipe.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
