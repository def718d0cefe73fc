package result

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/portico/portico/internal/tool"
)

// sniffedGzip is the type that net/http guesses for what a compressing middleware
// wrote, when the handler named none.
const sniffedGzip = "application/x-gzip"

var errTooLarge = errors.New("the reply is over the size limit")

// decompress undoes the reply's Content-Encoding. With errTooLarge it returns the
// first limit bytes.
func decompress(reply *tool.Reply, limit int) ([]byte, error) {
	body := reply.Body
	if header := reply.Header["Content-Encoding"]; len(header) > 0 && len(body) > 0 {
		for _, coding := range slices.Backward(strings.Split(strings.Join(header, ","), ",")) {
			var err error
			if body, err = inflate(body, strings.ToLower(strings.TrimSpace(coding)), limit); err != nil {
				return nil, fmt.Errorf("reading a reply with Content-Encoding %q: %w", coding, err)
			}
			if len(body) > limit {
				break
			}
		}
	}
	if len(body) > limit {
		return body[:limit], errTooLarge
	}
	return body, nil
}

// inflate stops one byte past limit.
func inflate(body []byte, coding string, limit int) ([]byte, error) {
	var r io.Reader
	var err error
	switch coding {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(bytes.NewReader(body))
	case "deflate":
		r, err = zlib.NewReader(bytes.NewReader(body))
	default:
		err = errors.New("only gzip and deflate are supported")
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, int64(limit)+1))
}

// unreadable words an error of decompress for the model.
func unreadable(err error, read bool) string {
	if !errors.Is(err, errTooLarge) {
		return "The API's reply could not be decompressed."
	}
	message := fmt.Sprintf("The API's reply is larger than %d MiB.", MaxReplyBytes>>20)
	if read {
		message += " Ask for less, with a filter or a smaller page."
	}
	return message
}

// toUTF8 decodes a body by its byte order mark or charset. What is said to be
// UTF-8, or has a charset that nobody knows, is not copied or checked.
func toUTF8(body []byte, contentType string) []byte {
	if rest, ok := bytes.CutPrefix(body, []byte("\uFEFF")); ok {
		return rest
	}
	encoding := unicode.UTF8
	if _, parameters, ok := strings.Cut(contentType, ";"); ok && !strings.EqualFold(strings.TrimSpace(parameters), "charset=utf-8") {
		_, params, _ := mime.ParseMediaType(contentType) // a malformed one names no charset
		if named, err := htmlindex.Get(params["charset"]); err == nil {
			encoding = named
		}
	}
	if encoding == unicode.UTF8 && !bytes.HasPrefix(body, []byte{0xFF, 0xFE}) && !bytes.HasPrefix(body, []byte{0xFE, 0xFF}) {
		return body
	}
	// These decoders replace what they cannot read, and return no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	return text
}
