package markdown

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, c := range [][2]string{
		{Line("Use COUNT(*), not COUNT(x)."), `Use COUNT(\*), not COUNT(x).`},
		{Line("a\n# b <img src=x> ![c](d) &amp; `e` \\"), "a \\# b \\<img src=x\\> !\\[c\\](d) \\&amp; \\`e\\` \\\\"},
		{Line("see https://example.com or www.example.com"), `see https\://example.com or www\.example.com`},
		{Line("\x1b[2J\u202e"), `\\x1b\[2J\\u202e`},
		{Quote("a\n===\n    1. b\n- c"), "> a  \n> \\===  \n> 1\\. b  \n> \\- c"},
		{Code("sql", "a\r\n```\nb\x07"), "````sql\na\n```\nb\\a\n````"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %q\nwant %q", c[0], c[1])
		}
	}
}
