package verb

import (
	"fmt"
	"slices"
)

// Error is a refusal that the caller can act on. Its text never holds a value from the user's rows.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Codes that any verb may return.
const (
	InvalidInput = "invalid_input"
	NotFound     = "not_found"
	StorageError = "storage_error"
	// InternalError is a fault of the program itself.
	InternalError = "internal_error"
)

// Errorf returns an Error whose message names the argument, table, column or limit at fault.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of e that says what to try.
func (e *Error) WithHint(hint string) *Error {
	return &Error{Code: e.Code, Message: e.Message, Hint: hint}
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Warning is something that the caller should know about a reply that is still valid.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Notes is embedded in every reply.
type Notes struct {
	Warnings []Warning `json:"warnings,omitempty"`
	Next     string    `json:"next,omitempty" doc:"What to do next, where that is not obvious."`
}

// Warn adds a warning unless the reply already has the same one.
func (n *Notes) Warn(code, format string, args ...any) {
	if w := (Warning{code, fmt.Sprintf(format, args...)}); !slices.Contains(n.Warnings, w) {
		n.Warnings = append(n.Warnings, w)
	}
}
