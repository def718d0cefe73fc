package jsonscan

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// compact copies data without the space between tokens, and replaces lone surrogates and
// bytes that are not UTF-8. It allocates once. It validates nothing, but never makes broken JSON valid.
func compact(data []byte) (out []byte, repaired bool) {
	size, valid := len(data), utf8.Valid(data)
	if !valid {
		size = 0
		eachValid(data, func(piece []byte) { size += len(piece) })
	}
	out, repaired = make([]byte, 0, size), !valid
	for i := 0; i < len(data); {
		switch c := data[i]; {
		case c == '"':
			start, end := len(out), skipString(data, i)
			if valid {
				out = append(out, data[i:end]...)
			} else {
				eachValid(data[i:end], func(piece []byte) { out = append(out, piece...) })
			}
			repaired = replaceLoneSurrogates(out[start:]) || repaired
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

var replacement = []byte("\uFFFD")

// eachValid passes on, in pieces, what bytes.ToValidUTF8 would make of text in a buffer that it has to grow.
func eachValid(text []byte, write func([]byte)) {
	start := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			if i > start || i == 0 {
				write(text[start:i])
				write(replacement)
			}
			start = i + 1
		}
		i += size
	}
	write(text[start:])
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
