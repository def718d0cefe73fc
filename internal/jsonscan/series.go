package jsonscan

import "bytes"

// between is what may stand between the values of a series: white space, and RFC 7464's record separator.
const between = " \t\r\n\x1e"

// Opens reports whether data starts as an object or a list does.
func Opens(data []byte) bool {
	data = bytes.TrimLeft(data, between)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[')
}

// Next cuts the first value from a series such as JSON lines, and does not validate it. An object or a list ends
// where it is closed, and anything else with its line. If the value has no end, it is nil and rest starts with it.
func Next(data []byte) (value, rest []byte) {
	data = bytes.TrimLeft(data, between)
	if !Opens(data) {
		if line, rest, ended := bytes.Cut(data, []byte("\n")); ended {
			return line, rest
		}
		return nil, data
	}
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = skipString(data, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			return data[:i+1], data[i+1:]
		}
	}
	return nil, data
}
