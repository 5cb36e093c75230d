// Package credential recognises secrets in prose about SQL, where "password" and "token" are
// also ordinary column names.
package credential

import (
	"regexp"
	"strings"
	"unicode"
)

// A form is a way that secrets are written. Its pattern's last group is the value that accept judges.
type form struct {
	kind    string
	pattern *regexp.Regexp
	accept  func(value string) bool
}

const (
	password = `(?:pass(?:word|wd|phrase)|pwd|пароль)`
	keyName  = `(?:secret|token|credentials?|(?:api|access|account|auth|private|secret|signing|encryption)[ _-]?key|токен|секрет)`
	assigned = `["'\x60]?\s*(?::=|=>|==?|:)\s*`
	quoted   = `["'“‘«]([^"'“”‘’«»\n]{4,})["'”’»]`
	bare     = `\x60?([^\s"'\x60,;()]{4,})`
)

var forms = []form{
	{"a private key", regexp.MustCompile(`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY)`), always},
	{"an access key", regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`), always},
	{"an API key", regexp.MustCompile(`\b(?:AIza|ya29\.|SG\.)([\w.-]{30,})`), random},
	{"an API key", regexp.MustCompile(`\bsk-([\w-]{12,})`), random},
	{"an access token", regexp.MustCompile(
		`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeoprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|hf_|npm_|pypi-|shpat_|dop_v1_)([\w-]{10,})`), random},
	{"a JSON web token", regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.)`), always},
	{"a webhook address", regexp.MustCompile(`hooks\.slack\.com/services/([\w/]{20,})`), always},
	{"an authorization header", regexp.MustCompile(`(?i)\bbearer\s+([\w.~+/=-]{12,})`), random},
	{
		"an authorization header",
		regexp.MustCompile(`(?i)\bauthorization` + assigned + `["']?(?:basic|bearer|token)\s+([\w.~+/=-]{8,})`), filled,
	},
	{"a password in an address", regexp.MustCompile(`(?i)\b[a-z][\w+.-]*://[^\s/:@]*:([^\s/@]+)@`), filled},
	{
		"a password", regexp.MustCompile(`(?i)(?:` + password + `(?:` + assigned +
			`|\s+is\s+)|identified\s+by\s+|with\s+password\s+)` + quoted), filled,
	},
	{"a password", regexp.MustCompile(`(?i)` + password + `=` + bare), func(v string) bool { return filled(v) && !column.MatchString(v) }},
	{"a password", regexp.MustCompile(`(?i)` + password + `(?:` + assigned + `|\s+(?:is|—|-)\s+)` + bare), mixed},
	{"a key or token", regexp.MustCompile(`(?i)` + keyName + `(?:` + assigned + `|\s+is\s+)["'“‘«]?` + bare),
		func(v string) bool { return len(v) >= 8 && mixed(v) || random(v) }},
	// A name in capitals that is given a value is a line of an environment file.
	{"a key or token", regexp.MustCompile(`[A-Z]_(?:SECRET|TOKEN|(?:API|ACCESS|SECRET)_?KEY)=["']?` + bare),
		func(v string) bool { return filled(v) && !column.MatchString(v) }},
}

var (
	placeholder = regexp.MustCompile(`(?i)^(?:[<{$%:@?\[].*|[*x.•…]+|null|none|true|false|redacted|hidden|empty|unset|your[ _-].*|pass(?:word)?)\.?$`)
	// column matches what SQL compares a column with: a qualified name, or a name with underscores.
	column = regexp.MustCompile(`^(?:[\pL_]\w*\.[\pL_]\w*|\pL+(?:_\pL+)+\d?)[.:]?$`)
	// algorithm matches the words with digits that rules about such columns use.
	algorithm = regexp.MustCompile(`(?i)^(?:sha-?\d+|md5|base\d\d|utf-?\d+|argon2\w*|pbkdf2|aes-?\d+|oauth2|uuid-?v?\d|\d+-(?:bit|byte|digit|char\w*))(?:-\pL+)?\.?$`)
	longRun   = regexp.MustCompile(`[A-Za-z0-9+/]{10,}`)
)

// Find returns the kind of the first credential in text, such as "a private key", or "" if it has none.
func Find(text string) string {
	for _, f := range forms {
		for _, match := range f.pattern.FindAllStringSubmatch(text, -1) {
			if f.accept(match[len(match)-1]) {
				return f.kind
			}
		}
	}
	return ""
}

func always(string) bool { return true }

func filled(value string) bool { return !placeholder.MatchString(value) }

// mixed reports whether a value has the digits or signs that set a password apart from a word.
func mixed(value string) bool {
	value = strings.TrimRight(value, ".!?:")
	return filled(value) && !column.MatchString(value) && !algorithm.MatchString(value) &&
		strings.ContainsAny(value, "0123456789!@#$%^&*")
}

// random reports whether a value has a run of characters that is too long, or too mixed, to be a word.
func random(value string) bool {
	for _, run := range longRun.FindAllString(value, -1) {
		capitals := 0
		for _, r := range run {
			if unicode.IsUpper(r) {
				capitals++
			}
		}
		if len(run) >= 20 || strings.ContainsAny(run, "0123456789") || capitals > 3 && capitals < len(run) {
			return true
		}
	}
	return false
}
