package mcpapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/site"
)

// readBody returns the one message in the request, or has refused it.
func (s *Server) readBody(w http.ResponseWriter, x *exchange) ([]byte, bool) {
	r, limit := x.request, s.config.Limits.RequestBytes
	var body []byte
	var err error
	switch {
	case r.ContentLength > limit:
		err = &http.MaxBytesError{Limit: limit}
	case r.Body != nil:
		body, err = io.ReadAll(x.account.Reader(http.MaxBytesReader(w, r.Body, limit)))
	}
	if err == nil {
		err = chargeTokens(&x.account, body)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		site.Problem(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d bytes", limit))
	case errors.Is(err, errTooManyTokens):
		site.Problem(w, http.StatusRequestEntityTooLarge, err.Error())
	case busy(err):
		w.Header().Set("Retry-After", "1")
		site.Problem(w, http.StatusTooManyRequests, err.Error())
	case err != nil:
		site.Problem(w, http.StatusBadRequest, "the request's body could not be read")
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		// The SDK would run a batch for a client that names no version.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"JSON-RPC batches are not supported: send one message in each request"}}`)
	default:
		return body, true
	}
	return nil, false
}

// The SDK decodes a message's _meta into maps, several times, so that a token
// of two bytes costs about a hundred.
const (
	maxTokens     = 400_000
	bytesPerToken = 100
	smallBody     = 16 << 10
)

var errTooManyTokens = fmt.Errorf("the request has more than %d JSON tokens", maxTokens)

// chargeTokens charges for the memory that decoding a large body will take.
func chargeTokens(account *dispatch.Account, body []byte) error {
	if len(body) <= smallBody {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens := range int64(maxTokens + 1) {
		if _, end := decoder.ReadToken(); end != nil { // the SDK reports bad JSON
			return account.Grow(tokens * bytesPerToken)
		}
	}
	return errTooManyTokens
}
