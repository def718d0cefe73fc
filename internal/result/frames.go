package result

import "encoding/binary"

// withoutFrames returns the output in a container's log, which Docker sends in frames unless the container has a
// terminal. Each has 8 bytes before it: the number of the stream, three zeros and its length. It returns any other
// data as it is.
func withoutFrames(media mediaType, data []byte) []byte {
	const header = 8
	if !media.has("application/vnd.docker.", "-stream") {
		return data
	}
	output := make([]byte, 0, len(data))
	for rest := data; len(rest) > 0; {
		if len(rest) < header || binary.LittleEndian.Uint32(rest) > 3 {
			return data
		}
		// The last frame of a stream that was cut may be incomplete.
		end := header + int(min(int64(binary.BigEndian.Uint32(rest[4:])), int64(len(rest)-header)))
		output, rest = append(output, rest[header:end]...), rest[end:]
	}
	return output
}
