package sandbox

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"sync"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A match takes time in proportion to the size of the pattern's program times the length of the text.
const (
	maxPatternProgram = 10_000
	maxMatchWork      = 1 << 30
	maxCachedPatterns = 64
)

type pattern struct {
	*regexp.Regexp
	size int64
}

var patterns = struct {
	sync.RWMutex
	compiled map[string]pattern
}{compiled: map[string]pattern{}}

// sqlRegexp is regexp(pattern, text), which SQLite calls for "text REGEXP pattern" and leaves to the application.
func sqlRegexp(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	var operands [2][]byte
	for i := range operands {
		if lib.Xsqlite3_value_type(tls, argument(arguments, i)) == lib.SQLITE_NULL {
			return
		}
		// Reading as text converts in place, and the argument's register may be used again.
		value := lib.Xsqlite3_value_dup(tls, argument(arguments, i))
		defer lib.Xsqlite3_value_free(tls, value)
		p := lib.Xsqlite3_value_text(tls, value)
		if p == 0 {
			lib.Xsqlite3_result_error_nomem(tls, call)
			return
		}
		operands[i] = bytesAt(p, lib.Xsqlite3_value_bytes(tls, value))
	}
	p, failure := compilePattern(string(operands[0]))
	if failure == nil && p.size*int64(len(operands[1])) > maxMatchWork {
		failure = failuref(ExecutionLimit, "a text is too long for its REGEXP pattern")
	}
	switch {
	case failure != nil:
		connOf(tls).lacked = failure
		lib.Xsqlite3_result_error_code(tls, call, lib.SQLITE_ERROR)
	case p.Match(operands[1]):
		lib.Xsqlite3_result_int64(tls, call, 1)
	default:
		lib.Xsqlite3_result_int64(tls, call, 0)
	}
}

// compilePattern does not quote the pattern in a failure, since it may come from a row.
func compilePattern(text string) (pattern, *Failure) {
	patterns.RLock()
	p, cached := patterns.compiled[text]
	patterns.RUnlock()
	if cached {
		return p, nil
	}
	if len(text) > maxPatternBytes {
		return p, failuref(ExecutionLimit, "a REGEXP pattern is longer than the limit of %d bytes", maxPatternBytes)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	var program *syntax.Prog
	if err == nil {
		program, err = syntax.Compile(tree.Simplify())
	}
	if err == nil && len(program.Inst) > maxPatternProgram {
		return p, failuref(ExecutionLimit, "a REGEXP pattern is too complex")
	}
	if err == nil {
		p.Regexp, err = regexp.Compile(text)
	}
	if err != nil {
		return p, patternFailure(err)
	}
	p.size = int64(len(program.Inst))
	patterns.Lock()
	defer patterns.Unlock()
	if len(patterns.compiled) == maxCachedPatterns {
		clear(patterns.compiled)
	}
	patterns.compiled[text] = p
	return p, nil
}

// patternFailure tells a pattern that is wrong from one that another engine may accept, such as a lookahead.
func patternFailure(err error) *Failure {
	fault := &syntax.Error{Code: syntax.ErrInternalError}
	errors.As(err, &fault)
	switch fault.Code {
	case syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen,
		syntax.ErrMissingRepeatArgument, syntax.ErrTrailingBackslash:
		return failuref(QueryFailed, "a REGEXP pattern is not valid: %s", fault.Code)
	}
	return failuref(Unsupported, "a REGEXP pattern needs the application's own function, since it is not RE2 syntax: %s", fault.Code)
}
