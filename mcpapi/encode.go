package mcpapi

import (
	"encoding/base64"
	"net/http"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/wire"
)

// firstWithAudio is the protocol version that added audio content.
const firstWithAudio = "2025-03-26"

// encodeResult encodes a call's result for the client's protocol version.
func (s *Server) encodeResult(c *call, res result.Result) wire.Answer {
	if c.entry != nil && c.entry.guidance != "" && needsGuidance(res) {
		res.Blocks = append(res.Blocks, result.Block{Text: c.entry.guidance})
	}
	answer := wire.Answer{Result: func(dst []byte) []byte {
		dst = append(s.openResult(dst, c.message), `"content":[`...)
		if res.Structured != nil {
			dst = res.AppendObject(append(dst, `{"type":"text","text":"`...), jsonscan.AppendEscaped)
			dst = append(dst, `"}`...)
		}
		for i, block := range res.Blocks {
			if i > 0 || res.Structured != nil {
				dst = append(dst, ',')
			}
			dst = c.appendBlock(dst, block)
		}
		dst = append(dst, ']')
		if res.Structured != nil {
			dst = res.AppendObject(append(dst, `,"structuredContent":`...), appendBytes)
		}
		if res.IsError {
			dst = append(dst, `,"isError":true`...)
		}
		return append(dst, '}')
	}}
	// A client steps up only on an HTTP challenge, not on a tool error (Authorization, "Scope
	// Challenge Handling").
	if res.Outcome == result.NeedsScope && c.request != nil {
		answer.Challenge = stepUpChallenge(c.request, c.connection)
	}
	return answer
}

// needsGuidance reports whether reading the tool's skill could have avoided res.
func needsGuidance(res result.Result) bool {
	return res.Outcome == result.Invalid ||
		res.Outcome == result.Refused &&
			res.Status != http.StatusUnauthorized && res.Status != http.StatusTooManyRequests
}

// openResult appends the start of a result, with the members that every result
// has in the message's version.
func (s *Server) openResult(dst []byte, m *wire.Message) []byte {
	if !m.Stateless() {
		return append(dst, '{')
	}
	return append(append(dst, s.resultStart...), `"complete",`...)
}

func statelessResultStart(c *Config) []byte {
	b := jsontree.AppendString([]byte(`{"_meta":{"`+wire.MetaServerInfo+`":{"name":`), c.Name)
	return append(jsontree.AppendString(append(b, `,"version":`...), c.Version), `}},"resultType":`...)
}

func (c *call) appendBlock(dst []byte, block result.Block) []byte {
	switch {
	case block.Kind == result.Text:
		return append(jsontree.AppendString(append(dst, `{"type":"text","text":`...), block.Text), '}')
	case block.Kind == result.Image:
		return append(appendMedia(append(dst, `{"type":"image",`...), "data", block), '}')
	case block.Kind == result.Audio && c.message.Version >= firstWithAudio:
		return append(appendMedia(append(dst, `{"type":"audio",`...), "data", block), '}')
	}
	dst = jsontree.AppendString(append(dst, `{"type":"resource","resource":{"uri":`...), "result://"+c.entry.Name)
	return append(appendMedia(append(dst, ','), "blob", block), "}}"...)
}

func appendMedia(dst []byte, key string, block result.Block) []byte {
	dst = jsontree.AppendString(append(dst, `"mimeType":`...), block.MediaType)
	dst = append(append(append(dst, `,"`...), key...), `":"`...)
	return append(base64.StdEncoding.AppendEncode(dst, block.Data), '"')
}

func appendBytes(dst, piece []byte) []byte { return append(dst, piece...) }
