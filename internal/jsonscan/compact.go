package jsonscan

import (
	"bytes"
	"unicode/utf16"
)

// compact copies data without the space between tokens, and replaces lone
// surrogates. It validates nothing, but never makes broken JSON valid.
func compact(data []byte) (out []byte, repaired bool) {
	out = make([]byte, 0, len(data))
	for i := 0; i < len(data); {
		switch c := data[i]; {
		case c == '"':
			end := skipString(data, i)
			out = append(out, data[i:end]...)
			repaired = replaceLoneSurrogates(out[len(out)-(end-i):]) || repaired
			i = end
		case isSpace(c):
			for i++; i < len(data) && isSpace(data[i]); {
				i++
			}
			// "1 2" must not become "12".
			if len(out) > 0 && i < len(data) && !isPunctuation(out[len(out)-1]) && !isPunctuation(data[i]) {
				out = append(out, ' ')
			}
		default:
			out = append(out, c)
			i++
		}
	}
	return out, repaired
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\n' || c == '\t' || c == '\r'
}

func isPunctuation(c byte) bool {
	return c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']'
}

func replaceLoneSurrogates(quoted []byte) (replaced bool) {
	for {
		i := bytes.IndexByte(quoted, '\\')
		if i < 0 {
			return replaced
		}
		quoted = quoted[i:]
		size := escapeSize(quoted)
		if size == 0 {
			if !utf16.IsSurrogate(codeUnit(quoted)) {
				return replaced
			}
			size, replaced = copy(quoted, `\ufffd`), true
		}
		quoted = quoted[size:]
	}
}
