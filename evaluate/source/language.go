package source

import (
	"strconv"
	"strings"
	"unicode"
)

// A language says how the tokens of its lexer are to be understood.
type language struct {
	lexer string
	// function is the keyword that declares one. If methods is set, a name and its parameters do that too.
	function string
	methods  bool
	// indents is set if blocks are shown by indentation, and then strings side by side are joined.
	indents bool
	// variadic is set if calls take a statement's values one by one, and not only in a list.
	variadic bool
	// interpolates reports whether a literal that starts in some way has expressions in it.
	interpolates func(opening string) bool
	// isRaw reports whether a backslash means nothing in such a literal.
	isRaw func(opening string) bool
}

func never(string) bool { return false }

func having(letters string) func(string) bool {
	return func(opening string) bool { return strings.ContainsAny(opening, letters) }
}

var (
	python = &language{lexer: "python", function: "def", indents: true, interpolates: having("fF"), isRaw: having("rR")}
	rust   = &language{lexer: "rust", function: "fn", interpolates: never, isRaw: having("r")}
	java   = &language{lexer: "java", methods: true, variadic: true, interpolates: never, isRaw: never}
	kotlin = &language{
		lexer: "kotlin", function: "fun", variadic: true, interpolates: having(`"`),
		isRaw: func(opening string) bool { return opening == `"""` },
	}
	javaScript = &language{lexer: "javascript", function: "function", methods: true, variadic: true, interpolates: having("`"), isRaw: never}
	typeScript = &language{lexer: "typescript", function: "function", methods: true, variadic: true, interpolates: having("`"), isRaw: never}
)

// languages are by the ending of a file's name.
var languages = map[string]*language{
	".py": python, ".rs": rust, ".java": java, ".kt": kotlin,
	".js": javaScript, ".mjs": javaScript, ".cjs": javaScript, ".jsx": typeScript,
	".ts": typeScript, ".mts": typeScript, ".cts": typeScript, ".tsx": typeScript,
}

// delimiters returns how a literal opens, with its prefix, and how it closes.
func delimiters(literal string) (opening, closing string) {
	rest := strings.TrimLeftFunc(literal, unicode.IsLetter)
	quoted := strings.TrimLeft(rest, "#")
	if quoted == "" {
		return literal, ""
	}
	hashes, quote := rest[:len(rest)-len(quoted)], quoted[:1]
	if triple := strings.Repeat(quote, 3); hashes == "" && len(quoted) >= 2*len(triple) && strings.HasPrefix(quoted, triple) {
		quote = triple
	}
	return literal[:len(literal)-len(quoted)] + quote, quote + hashes
}

// unescape gives the characters that a piece of a literal stands for.
func (l *language) unescape(piece string) string {
	var value strings.Builder
	for {
		before, rest, found := strings.Cut(piece, `\`)
		value.WriteString(before)
		if !found || rest == "" {
			return value.String()
		}
		piece = rest[1:]
		digits, after, braced := strings.Cut(strings.TrimPrefix(rest, "u{"), "}")
		code, notHex := strconv.ParseUint(digits, 16, 31)
		switch c, _, tail, unknown := strconv.UnquoteChar(`\`+rest, 0); {
		case rest[0] == '\n' && l == rust:
			piece = strings.TrimLeft(piece, " \t\n")
		case rest[0] == '\n':
		case rest[0] == 's' && l == java:
			value.WriteByte(' ')
		case strings.HasPrefix(rest, "u{") && braced && notHex == nil:
			value.WriteRune(rune(code))
			piece = after
		case unknown == nil:
			value.WriteRune(c)
			piece = tail
		case l == python && rest[0] != '\'' && rest[0] != '"':
			value.WriteString(`\` + rest[:1])
		default:
			value.WriteByte(rest[0])
		}
	}
}
