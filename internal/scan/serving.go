package scan

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// reads are the methods of gin's and echo's contexts, and of a request, that
// return the argument that their first parameter names.
var reads = map[string]Place{
	"PathValue": InPath, "Param": InPath, "ParamOr": InPath, "PathParam": InPath,
	"Query": InQuery, "DefaultQuery": InQuery, "GetQuery": InQuery, "QueryArray": InQuery, "GetQueryArray": InQuery,
	"QueryParam": InQuery, "QueryParamOr": InQuery,
	"PostForm": inForm, "DefaultPostForm": inForm, "GetPostForm": inForm, "PostFormArray": inForm,
	"GetPostFormArray": inForm, "PostFormValue": inForm,
	"GetHeader": InHeader,
}

// sends are the methods of gin's and echo's contexts that take a status and send a reply.
var sends = map[string]Media{
	"JSON": JSON, "IndentedJSON": JSON, "PureJSON": JSON, "AsciiJSON": JSON, "SecureJSON": JSON, "JSONPretty": JSON,
	"AbortWithStatusJSON": JSON, "AbortWithStatusPureJSON": JSON,
	"String": Text, "HTML": Text, "HTMLBlob": Text, "Render": Text, "XML": Text, "XMLPretty": Text, "XMLBlob": Text,
	"YAML": Text, "TOML": Text, "JSONP": Text,
	"Data": Bytes, "DataFromReader": Bytes, "Blob": Bytes, "JSONBlob": Bytes, "Stream": Bytes, "ProtoBuf": Bytes,
	"Status": None, "NoContent": None, "AbortWithStatus": None, "AbortWithError": None, "Redirect": None,
}

// exchangeCall simulates a method call on a part of the exchange.
func (m *machine) exchangeCall(on *value, c *call) *value {
	x, name, result := m.exchange, c.declared.Name(), c.firstResult()
	switch on.kind {
	case isContext, isRequest:
		return m.contextCall(name, c)
	case isURL:
		if name == "Query" {
			return values(InQuery, result)
		}
		if name == "String" || name == "RequestURI" {
			return m.urlAsText(result, c.pos)
		}
	case isValues:
		if isNamed(result, echoPackage, "ValueBinder") {
			m.bindValue(on.place(), c)
			return on
		}
		switch name {
		case "Get", "Values", "ByName", "GetOr":
			return m.readCall(on.place(), c)
		case "Has":
			return presence(m.read(on.place(), c.arg(0), stringType, c.pos))
		case "Encode":
			if on.place() == InQuery {
				return m.queryAsText(result, c.pos, "it passes on every query value")
			}
			m.doubt(on.part(), c.pos, "it passes on every %s value", on.place())
		case "Clone":
			return on
		}
	case isWriter:
		switch name {
		case "WriteHeader":
			m.setStatus(c.arg(0), c.pos)
		case "Write", "WriteString", "ReadFrom":
			m.write(on, c.arg(0), c.pos)
		case "Header":
			return &value{kind: isPresent, typ: result, target: x.contentType}
		case "Hijack":
			m.doubt(ReplyPart, c.pos, "it takes over the connection")
		case "WriteAll", "Create", "Encode": // of a writer of CSV or of an archive, around the reply
			m.emit(Payload{Media: Bytes}, c.pos)
		}
	case isBody:
		if name == "Bytes" || name == "String" {
			return &value{kind: isBody, typ: result}
		}
		if name != "Close" && name != "Len" {
			m.noteBody(Payload{Media: Bytes}, c.pos)
		}
	case isDecoder:
		if name == "Decode" {
			m.decodeNext(on, c)
		}
		if name == "Token" {
			m.doubt(BodyPart, c.pos, "it decodes the body piece by piece")
		}
	case isEncoder:
		if name == "Encode" {
			m.write(on.inner, &value{kind: isEncoded, typ: invalidType, inner: c.arg(0)}, c.pos)
		}
	}
	return nil
}

// readCall returns the argument that a call names first. A second parameter is its default.
func (m *machine) readCall(in Place, c *call) *value {
	v := m.read(in, c.arg(0), c.firstResult(), c.pos)
	if v.argument != nil && len(c.args) == 2 {
		v.argument.setDefault(c.arg(1))
		return join(v, c.arg(1))
	}
	if v.argument != nil && is[*types.Slice](v.typ) {
		v.argument.List = true
	}
	if results, ok := c.result.(*types.Tuple); ok && results.Len() == 2 {
		return tuple(v, presence(v))
	}
	return v
}

func (m *machine) contextCall(name string, c *call) *value {
	x, result := m.exchange, c.firstResult()
	if in, ok := reads[name]; ok {
		return m.readCall(in, c)
	}
	if b, ok := binders[name]; ok && len(c.args) > 0 {
		m.bindCall(b, c)
		return nil
	}
	if media, ok := sends[name]; ok && isBasic(c.arg(0).typ, types.IsInteger) {
		m.setStatus(c.arg(0), c.pos)
		m.send(media, name, c)
		return nil
	}
	switch name {
	case "FormValue", "FormValueOr":
		return m.readCall(x.formOrQuery(), c)
	case "FormFile":
		if v := m.read(inForm, c.arg(0), invalidType, c.pos); v.argument != nil {
			v.argument.file = true
		}
	case "QueryMap", "GetQueryMap":
		m.doubt(QueryPart, c.pos, "it reads query values whose names the client picks")
	case "QueryParams":
		return values(InQuery, result)
	case "QueryString":
		return m.queryAsText(result, c.pos, readsRawQuery)
	case "FormParams", "FormValues":
		return c.giving(values(x.formOrQuery(), result))
	case "MultipartForm", "MultipartReader":
		m.doubt(BodyPart, c.pos, "it reads the parts of a form by itself")
	case "GetRawData":
		return c.giving(&value{kind: isBody, typ: result})
	case "Cookie", "Cookies", "BasicAuth":
		x.peeked[x.level] = true
	case "Header":
		m.setHeader(c)
	case "Set", "SetPathValue":
		m.usedAsText(c.args...)
		x.carry(c.arg(0), c.arg(1))
	case "Get", "MustGet", "Value":
		if v := x.carried[contextKey(c.arg(0))]; v != nil {
			return c.giving(v)
		}
	case "File", "FileFS", "FileAttachment", "FileFromFS", "Attachment", "Inline", "Stream", "SSEvent":
		m.emit(Payload{Media: Bytes}, c.pos)
	}
	return nil
}

// send records the reply of a call whose first argument was the status.
func (m *machine) send(media Media, name string, c *call) {
	last := c.arg(len(c.args) - 1)
	switch {
	case media == JSON:
		m.emitJSON(c.arg(1), c.pos)
	case media == Bytes && last.find(isEncoded) != nil:
		m.emitJSON(last.find(isEncoded).inner, c.pos)
	case name == "JSONBlob":
		m.emit(Payload{Media: JSON, Type: anyType}, c.pos)
	case media == Bytes:
		m.set(m.exchange.contentType, c.arg(1))
		m.emit(Payload{Media: Bytes}, c.pos)
	case media == Text && c.arg(1).text() != "":
		m.emit(Payload{Media: Text}, c.pos)
	}
}

// setHeader simulates a call that sets a header of the reply.
func (m *machine) setHeader(c *call) {
	m.setContentType(c)
	if !isRedirection(c.arg(0).text()) {
		m.excuseQuery(c.arg(1))
	}
}

func (m *machine) setContentType(c *call) {
	if strings.EqualFold(c.arg(0).text(), "Content-Type") {
		m.set(m.exchange.contentType, c.arg(1))
	}
}

// servingCall simulates a function that takes a part of the exchange. It
// reports false for one that it does not know.
func (m *machine) servingCall(name string, c *call) (*value, bool) {
	first, last, result := c.arg(0), c.arg(len(c.args)-1), c.firstResult()
	if b, ok := decoders[name]; ok {
		m.decodeCall(b, c)
		return nil, true
	}
	switch name {
	case chiPackage + ".URLParam", chiPackage + ".URLParamFromCtx", chiPackage + ".Context.URLParam":
		return m.read(InPath, last, result, c.pos), true
	case gorillaPackage + ".Vars":
		return values(InPath, result), true
	case echoPackage + ".QueryParam", echoPackage + ".QueryParamOr", echoPackage + ".QueryParams",
		echoPackage + ".PathParam", echoPackage + ".PathParamOr":
		m.readTyped(name, c)
	case echoPackage + ".QueryParamsBinder":
		return values(InQuery, result), true
	case echoPackage + ".PathParamsBinder", echoPackage + ".PathValuesBinder":
		return values(InPath, result), true
	case echoPackage + ".FormFieldBinder":
		return values(m.exchange.formOrQuery(), result), true
	case "context.WithValue":
		m.usedAsText(last)
		m.exchange.carry(c.arg(1), last)
	case "context.Context.Value":
		return m.exchange.carried[contextKey(first)], true
	case "net/http.Header.Set", "net/http.Header.Add":
		if c.receiver.target == m.exchange.contentType {
			m.setHeader(c)
			break
		}
		m.useQuery(last)
		if c.receiver.kind == isObject {
			m.setContentType(c)
		}
	case "net/http.Error", "net/http.NotFound":
		m.setStatus(integer(500), c.pos)
	case "net/http.Redirect":
		m.setStatus(last, c.pos)
	case "net/http.ServeFile", "net/http.ServeFileFS", "net/http.ServeContent":
		m.emit(Payload{Media: Bytes}, c.pos)
	case "net/http.MaxBytesReader":
		return c.arg(1), true
	case "io.ReadAll", "io/ioutil.ReadAll", "io.NopCloser", "io/ioutil.NopCloser", "io.LimitReader", "io.TeeReader",
		"bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader", "bytes.TrimSpace":
		if first.find(isBody) != nil && name != "io.NopCloser" {
			m.exchange.bodies = append(m.exchange.bodies, Payload{Media: Bytes, weak: true})
		}
		if held := first.find(isBody); held != nil || first.find(isEncoded) != nil {
			return c.giving(first.as(result)), true
		}
	case "io.Copy", "io.CopyN", "io.CopyBuffer", "io.WriteString", "bytes.Buffer.ReadFrom":
		from := c.arg(1)
		if c.receiver != nil {
			first, from = c.receiver, first
		}
		m.write(first, from, c.pos)
	case "fmt.Fprint", "fmt.Fprintln", "fmt.Fprintf":
		if last.find(isEncoded) == nil {
			last = unknown(stringType)
		}
		m.usedAsText(c.args...)
		m.write(first, last, c.pos)
	case "bytes.Buffer.Bytes", "bytes.Buffer.String":
		return buffered(c.receiver), true
	case "bytes.Buffer.WriteTo":
		m.write(first, c.receiver, c.pos)
	case "text/template.Template.Execute", "text/template.Template.ExecuteTemplate",
		"html/template.Template.Execute", "html/template.Template.ExecuteTemplate":
		m.write(first, unknown(stringType), c.pos)
	default:
		if packageOf(c.declared) == renderPackage {
			m.renderCall(c)
			return nil, true
		}
		return nil, false
	}
	return nil, true
}

// readTyped simulates one of echo's generic functions, which parse what they read.
func (m *machine) readTyped(name string, c *call) {
	in, t := InQuery, c.firstResult()
	if strings.Contains(name, ".Path") {
		in = InPath
	}
	a := m.read(in, c.arg(1), stringType, c.pos).argument
	if a == nil {
		return
	}
	if a.List = is[*types.Slice](t); a.List {
		t = elementOf(t)
	}
	a.parsedAs(t, "")
	if strings.HasSuffix(name, "Or") {
		a.setDefault(c.arg(2))
	}
}

// renderCall simulates a function of chi's package render.
func (m *machine) renderCall(c *call) {
	last := c.arg(len(c.args) - 1)
	switch c.declared.Name() {
	case "Status":
		m.setStatus(last, c.pos)
	case "NoContent":
		m.setStatus(integer(204), c.pos)
	case "Render":
		options := last.options()
		m.fork(len(options), func(i int) {
			m.callMethod(options[i], "Render", call{pos: c.pos, args: c.args[:2], result: errorType})
			m.emitJSON(options[i], c.pos)
		})
	case "JSON", "RenderList", "DefaultResponder":
		m.emitJSON(last, c.pos)
	case "PlainText", "HTML", "XML":
		m.emit(Payload{Media: Text}, c.pos)
	case "Data":
		m.emit(Payload{Media: Bytes}, c.pos)
	case "Bind", "DecodeJSON", "DefaultDecoder":
		m.decodeJSON(last, c.pos)
	}
}

// contents is the name of the cell that holds what was written to a buffer.
const contents = " contents"

// buffered returns what v holds if it is a buffer, or else nil.
func buffered(v *value) *value {
	if v.kind == isObject && v.object.cells[contents] != nil {
		return v.object.cells[contents].value
	}
	return nil
}

// write records that data goes to a writer, which may be the reply or a buffer.
func (m *machine) write(to, data *value, pos token.Pos) {
	if held := buffered(data); held != nil {
		data = held
	}
	if !writes(to) {
		if to.kind == isObject && isNamed(to.typ, "bytes", "Buffer") {
			to.object.cells[contents] = m.newCell(data)
		}
		if data.find(isBody) != nil {
			m.exchange.bodies = append(m.exchange.bodies, Payload{Media: Bytes, weak: true})
		}
		return
	}
	options := slices.DeleteFunc(slices.Clone(data.options()), func(v *value) bool {
		return v.kind == isNil || v.kind == isConstant && v.constant.Kind() == constant.String &&
			strings.TrimSpace(v.text()) == ""
	})
	if data.find(isEncoded) != nil {
		m.noteEncoded(pos)
	}
	for _, v := range options {
		switch {
		case v.kind == isEncoded:
			m.emitJSON(v.inner, pos)
		case isBasic(v.typ, types.IsString):
			m.emit(Payload{Media: Text}, pos)
		default:
			m.emit(Payload{Media: Bytes}, pos)
		}
	}
}
