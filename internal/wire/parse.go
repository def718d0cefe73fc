package wire

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxEchoed is the size of the largest id or progress token.
const maxEchoed = 1024

// Parse reads one message. Even with an error, it returns as much as it could
// read, so that the answer can have the message's id.
func Parse(data []byte) (*Message, *Error) {
	p := parsers.Get().(*parser)
	m := &Message{Size: len(data)}
	p.reset(data, m)
	syntaxErr := p.message()
	fault := p.fault
	p.reset(nil, nil)
	if len(data) <= maxPooled {
		parsers.Put(p)
	}
	if syntaxErr != nil {
		return new(Message), Errorf(CodeParseError, "the message is not valid JSON: %.200v", syntaxErr)
	}
	return m, fault
}

type parser struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	data    []byte
	m       *Message
	fault   *Error // the first reason why the JSON is not a JSON-RPC message

	// Which of these matters depends on the method, which may come after them.
	badName, badCursor *Error
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) reset(data []byte, m *Message) {
	p.data, p.m, p.fault, p.buffer = data, m, nil, *bytes.NewBuffer(data)
	p.badName, p.badCursor = nil, nil
	// Allow these two here. The code that reads the arguments refuses them, with a message written
	// for a model.
	p.decoder.Reset(&p.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (p *parser) refuse(format string, args ...any) {
	if p.fault == nil {
		p.fault = Errorf(CodeInvalidRequest, format, args...)
	}
}

// message reads the whole input. Here and in the methods below, an error means
// invalid JSON syntax.
func (p *parser) message() error {
	if kind := p.decoder.PeekKind(); kind != '{' {
		p.refuse("a message is one JSON object: JSON-RPC batches are not supported")
		return p.end(p.decoder.SkipValue())
	}
	var version, method []byte
	var responds bool
	var ids int
	err := p.object(func(name []byte) (known bool, err error) {
		switch string(name) {
		case "jsonrpc":
			version, err = p.value()
		case "id":
			p.m.ID, err = p.value()
			ids++
		case "method":
			method, err = p.value()
		case "params":
			err = p.params()
		case "result", "error":
			responds, err = true, p.decoder.SkipValue()
		default:
			return false, p.decoder.SkipValue()
		}
		return true, err
	})
	if ids > 1 { // nobody can say which one the client waits for
		p.m.ID = nil
	}
	p.m.Method = unquote(method)
	if strings.HasSuffix(p.m.Method, "/list") {
		p.m.BadParams = cmp.Or(p.m.BadParams, p.badCursor)
	} else {
		p.m.BadParams = cmp.Or(p.m.BadParams, p.badName)
	}
	p.checkEnvelope(unquote(version), responds && method == nil)
	return p.end(err)
}

func (p *parser) checkEnvelope(version string, isResponse bool) {
	m := p.m
	if string(m.ID) == "null" {
		m.ID = nil
	}
	if m.ID != nil && !canEcho(m.ID) {
		m.ID = nil
		p.refuse("id must be a string or a number, of at most %d bytes", maxEchoed)
	}
	if version != "2.0" {
		p.refuse(`jsonrpc must be "2.0"`)
	}
	if isResponse {
		m.ID = nil // the id is not one of the client's requests, so do not echo it
		return
	}
	if m.Method == "" {
		p.refuse("method must be a string that names one")
	}
	if notifies := strings.HasPrefix(m.Method, "notifications/"); notifies != (m.ID == nil) {
		p.refuse("a request must have an id, and a notification must have none")
	}
}

func (p *parser) end(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err == nil && len(bytes.Trim(p.data[p.decoder.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("more follows the message")
	}
	return err
}

func (p *parser) params() error {
	m, start := p.m, p.decoder.InputOffset()
	err := p.optionalObject("params", func(name []byte) (known bool, err error) {
		switch string(name) {
		case "name":
			p.badName = p.wantString("name")
			m.Name, err = p.string()
		case "uri":
			m.URI, err = p.string()
		case "cursor":
			p.badCursor = p.wantString("cursor")
			m.Cursor, err = p.string()
		case "arguments":
			m.Arguments, err = p.value()
		case "requestId":
			m.RequestID, err = p.value()
		case "requestState":
			m.RequestState, err = p.string()
		case "inputResponses":
			m.InputResponses, err = p.value()
		case "_meta":
			err = p.optionalObject("_meta", p.metaMember)
		default:
			return false, p.decoder.SkipValue()
		}
		return true, err
	})
	m.Params = bytes.TrimLeft(p.data[start:p.decoder.InputOffset()], " \t\r\n:")
	return err
}

func (p *parser) metaMember(name []byte) (known bool, err error) {
	meta := &p.m.Meta
	switch string(name) {
	case metaVersion:
		meta.Version, err = p.string()
	case metaCapabilities:
		meta.Capabilities, err = p.value()
	case metaClientInfo:
		meta.ClientInfo, err = p.value()
	case "traceparent":
		meta.Traceparent, err = p.string()
	case "tracestate":
		meta.Tracestate, err = p.string()
	case "baggage":
		meta.Baggage, err = p.string()
	case "progressToken":
		var token []byte
		token, err = p.value()
		if canEcho(token) {
			meta.ProgressToken = token
		}
	default:
		return false, p.decoder.SkipValue()
	}
	return true, err
}

// A memberReader reads or skips the value of one member, and says whether it
// knows the name.
type memberReader func(name []byte) (known bool, err error)

// object refuses a known member that is given twice, since a gateway in front
// could have acted on the other one.
func (p *parser) object(read memberReader) error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	seen := make([][]byte, 0, 8)
	for p.decoder.PeekKind() != '}' {
		quoted, err := p.value()
		if err != nil {
			return err
		}
		name := content(quoted)
		known, err := read(name)
		if err != nil {
			return err
		}
		if !known || p.fault != nil {
			continue
		}
		for _, earlier := range seen {
			if bytes.Equal(earlier, name) {
				p.refuse("%s is given twice", name)
			}
		}
		seen = append(seen, name)
	}
	_, err := p.decoder.ReadToken()
	return err
}

func (p *parser) optionalObject(name string, read memberReader) error {
	kind := p.decoder.PeekKind()
	if kind == '{' {
		return p.object(read)
	}
	if kind != 'n' {
		p.m.BadParams = Errorf(CodeInvalidParams, "%s must be an object", name)
	}
	return p.decoder.SkipValue()
}

// wantString returns an error unless the next value is a string or null.
func (p *parser) wantString(name string) *Error {
	if kind := p.decoder.PeekKind(); kind != '"' && kind != 'n' {
		return Errorf(CodeInvalidParams, "%s must be a string", name)
	}
	return nil
}

// string returns "" for a value of another type.
func (p *parser) string() (string, error) {
	value, err := p.value()
	return unquote(value), err
}

// value returns the next value as a part of the input.
func (p *parser) value() ([]byte, error) {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(p.decoder.InputOffset())
	return p.data[end-len(value) : end : end], nil
}

func unquote(value []byte) string { return string(content(value)) }

// content returns the text of a JSON string, or nil for any other value.
func content(value []byte) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced
	return text
}

// canEcho reports whether a value can be an id or a progress token.
func canEcho(value []byte) bool {
	kind := jsontext.Value(value).Kind()
	return (kind == '"' || kind == '0') && len(value) <= maxEchoed && utf8.Valid(value)
}

// idOf returns the id of a message that was cut short, if it came before the cut.
func idOf(start []byte) []byte {
	var p parser
	m := new(Message)
	p.reset(start, m)
	_ = p.message() // the JSON is sure to be broken
	return m.ID
}
