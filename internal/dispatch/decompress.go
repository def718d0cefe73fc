package dispatch

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// takeCodings returns a reply's content codings, and changes its headers to
// describe the decompressed body.
func takeCodings(h http.Header) []string {
	if h["Content-Encoding"] == nil {
		return nil
	}
	var codings []string
	for coding := range strings.SplitSeq(strings.Join(h["Content-Encoding"], ","), ",") {
		coding = strings.ToLower(strings.TrimSpace(coding))
		if coding != "" && coding != "identity" {
			codings = append(codings, coding)
		}
	}
	h.Del("Content-Encoding")
	h.Del("Content-Length")
	// This is net/http's guess at what a compressing middleware wrote, when the handler named no type.
	if codings != nil && h.Get("Content-Type") == "application/x-gzip" {
		h.Del("Content-Type")
	}
	return codings
}

// maxCodings bounds the decompressors of one reply, each of which has its own window.
const maxCodings = 3

func decompress(to *Buffer, body []byte, codings []string) error {
	r, err := decompressor(body, codings)
	if err != nil {
		return err
	}
	_, err = to.ReadFrom(r)
	return err
}

func decompressor(body []byte, codings []string) (io.Reader, error) {
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("it has more than %d content codings", maxCodings)
	}
	var r io.Reader = bytes.NewReader(body)
	for _, coding := range slices.Backward(codings) {
		var err error
		switch coding {
		case "gzip", "x-gzip":
			r, err = gzip.NewReader(r)
		case "deflate":
			r, err = zlib.NewReader(r)
		default:
			err = fmt.Errorf("%.20q is neither gzip nor deflate", coding)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}
