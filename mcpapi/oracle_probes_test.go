package mcpapi_test

import (
	"slices"
	"strings"
)

const (
	versionKey      = "io.modelcontextprotocol/protocolVersion"
	capabilitiesKey = "io.modelcontextprotocol/clientCapabilities"
	clientKey       = "io.modelcontextprotocol/clientInfo"
	echoHi          = `"name":"echo","arguments":{"text":"hi"}`
)

func probes() (all []probe) {
	for _, version := range slices.Concat(servedVersions, []string{"", "1900-01-01", "2099-01-01", "latest"}) {
		all = slices.Concat(all, bodyProbes(version), headerProbes(version))
	}
	return all
}

// members joins those that are not empty.
func members(list ...string) string {
	return strings.Join(slices.DeleteFunc(list, func(member string) bool { return member == "" }), ",")
}

// requiredMeta is what a client of that version puts in _meta.
func requiredMeta(version string) string {
	if version < newest {
		return ""
	}
	return `"` + versionKey + `":"` + version + `","` + capabilitiesKey + `":{}`
}

// rpcBody is a request as a client of that version writes it.
func rpcBody(version, method, params string) string {
	if meta := requiredMeta(version); meta != "" {
		params = members(params, `"_meta":{`+meta+`}`)
	}
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{` + params + `}}`
}

// withHeaders gives a body the headers that a client of that version would.
func withHeaders(version, body string) probe {
	p := probe{body: body}
	if version != "" {
		p.headers = "Mcp-Protocol-Version: " + version
	}
	if version >= newest {
		p.headers += "\nMcp-Method: " + p.text("method") + "\nMcp-Name: " + p.text("params", "name") + p.text("params",
			"uri")
	}
	return p
}

func bodyProbes(version string) (all []probe) {
	call, list := rpcBody(version, "tools/call", echoHi), rpcBody(version, "tools/list", "")
	bodies := []string{"", " ", "{", "null", "5", `"tools/call"`, "{}", "[]", `{"jsonrpc":"2.0","id":1,"result":{}}`,
		`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no"}}`}
	for _, tool := range fixedTools {
		bodies = append(bodies, rpcBody(version, "tools/call", `"name":"`+tool.name+`"`))
	}
	for _, params := range []string{
		``, `"name":""`, `"name":"nothing"`, `"name":"Echo"`, `"name":5`, `"name":null`, `"name":["echo"]`,
		`"Name":"echo"`,
		`"name":"echo"`, `"name":"\u0065cho","\u0061rguments":{"t\u0065xt":"hi"}`,
		`"arguments":{"text":"hi"},"name":"echo"`,
		`"name":"text","arguments":null`, `"name":"text","arguments":{}`, `"name":"text","arguments":[]`,
		`"name":"text","arguments":5`, `"name":"text","arguments":"{}"`, `"name":"echo","Arguments":{"text":"hi"}`,
		`"name":"echo","arguments":{"text":"fail"}`,
		`"name":"echo","arguments":{"text":"\"\\\/\b\u0000<é\ud83d\ude00\u2028"}`,
		`"name":"echo","arguments":{"text":"a","text":"b"}`, `"name":"echo","arguments":{"text":"\ud800"}`,
		`"name":"echo","arguments":{"text":"` + "\xff" + `"}`, `"name":"echo","arguments":{"text":"` + "\t" + `"}`,
		`"name":"echo","arguments":{"text":"\x"}`, `"name":"echo","arguments":{"text":01}`,
		`"name":"echo","arguments":{"text":"hi",}`,
		`"name":"text",` + echoHi, `"n\u0061me":"text",` + echoHi, `"arguments":{},` + echoHi,
		`"_meta":{},"_meta":{},` + echoHi,
		echoHi + `,"Name":"text"`, echoHi + `,"other":{"name":"text"},"other":1`, echoHi + `,"cursor":5`,
		echoHi + `,"task":{"ttl":1}`,
		echoHi + `,"requestState":"s"`, echoHi + `,"requestState":5`, echoHi + `,"inputResponses":{}`,
		echoHi + `,"inputResponses":5`,
	} {
		bodies = append(bodies, rpcBody(version, "tools/call", params))
	}
	for _, params := range []string{
		`"cursor":""`, `"cursor":null`, `"cursor":"x"`, `"cursor":5`, `"Cursor":"x"`, `"cursor":"x","cursor":""`,
		`"name":5`,
	} {
		bodies = append(bodies, rpcBody(version, "tools/list", params))
	}
	for method, params := range map[string]string{"tools/call": echoHi, "tools/list": ""} {
		start := `{"jsonrpc":"2.0","id":1,"method":"` + method + `"`
		bodies = append(bodies, start+`}`, start+`,"params":null}`, start+`,"params":[]}`, start+`,"params":"x"}`)
		for _, meta := range metaSpellings(version) {
			bodies = append(bodies, start+`,"params":{`+members(params, `"_meta":`+meta)+`}}`)
		}
	}
	bodies = append(bodies, `{"jsonrpc":"2.0","id":1,"method":"tools/destroy"}`)
	bodies = slices.Concat(bodies, envelopeSpellings(call), envelopeSpellings(list))
	slices.Sort(bodies)
	for _, body := range bodies {
		all = append(all, withHeaders(version, body))
	}
	return all
}

func metaSpellings(version string) []string {
	all := []string{`null`, `5`, `[]`, `{}`}
	for _, more := range []string{
		`"progressToken":1`, `"progressToken":"a"`, `"progressToken":null`, `"progressToken":{}`,
		`"progressToken":1,"progressToken":2`,
		`"traceparent":5`, `"x":1,"x":2`, `"` + clientKey + `":{"name":"c","version":"1"}`, `"` + clientKey + `":5`,
		`"` + clientKey + `":null`, `"` + clientKey + `":{"name":5}`, `"io.modelcontextprotocol/logLevel":5`,
	} {
		all = append(all, "{"+members(requiredMeta(version), more)+"}")
	}
	for _, stated := range []string{`"` + newest + `"`, `"2025-11-25"`, `"1900-01-01"`, `"2099-01-01"`, `""`, `null`,
		`5`} {
		all = append(all, `{"`+versionKey+`":`+stated+`,"`+capabilitiesKey+`":{}}`)
	}
	for _, capabilities := range []string{`null`, `5`, `[]`, `{"elicitation":{"form":{}}}`, `{"elicitation":5}`} {
		all = append(all, `{"`+versionKey+`":"`+version+`","`+capabilitiesKey+`":`+capabilities+`}`)
	}
	return append(all, `{"`+versionKey+`":"`+version+`"}`, "{"+strings.ReplaceAll(requiredMeta(version), "/", `\/`)+"}")
}

// envelopeSpellings varies all of a request but its params.
func envelopeSpellings(body string) []string {
	all := []string{
		body, " \r\n\t" + body + "\r\n", "\ufeff" + body, body + "x", body + body, body[:len(body)-1], "[" + body + "]",
		strings.NewReplacer(`":`, "\" :\t", `,"`, "\r\n, \"", "{", "{ ", "}", "\n}").Replace(body),
		`{` + body[strings.Index(body, `"params"`):len(body)-1] + `,` + body[1:strings.Index(body, `,"params"`)] + `}`,
	}
	change := func(old string, spellings ...string) {
		for _, spelling := range spellings {
			all = append(all, strings.Replace(body, old, spelling, 1))
		}
	}
	for _, id := range []string{
		`0`, `-7`, `-0`, `1.0`, `1.5`, `1e2`, `9007199254740993`, `99999999999999999999`, `1e999`, `""`, `"1"`,
		`"a\"\\<é\u00e9\n"`,
		`"\ud800"`, "\"\xff\"", `null`, `true`, `{}`, `[1]`,
	} {
		change(`"id":1`, `"id":`+id)
	}
	change(`"id":1,`, ``, `"ID":1,`, `"\u0069d":1,`, `"id":1,"id":2,`, `"id":1,"Id":2,`, `"id":1,"x":{"id":2},"x":[],`,
		`"id":1,"result":{},`)
	change(`"jsonrpc":"2.0",`, ``, `"jsonrpc":"1.0",`, `"jsonrpc":2.0,`, `"jsonrpc":"2\u002e0",`,
		`"jsonrpc":"1.0","jsonrpc":"2.0",`)
	change(`"method":"tools/`, `"method":"tools\/`, `"method":"Tools/`, `"Method":"tools/`, `"method":"tools/x`,
		`"method":"ping","method":"tools/`, `"method":5,"x":"`, `"method":null,"x":"`, `"method":"","x":"`)
	change(`"params"`, `"Params"`, `"p\u0061rams"`, `"params":{},"params"`)
	return all
}

func headerProbes(version string) (all []probe) {
	for _, body := range []string{rpcBody(version, "tools/call", echoHi), rpcBody(version, "tools/list", "")} {
		usual := withHeaders(version, body)
		for _, more := range []string{
			"Accept: text/event-stream, application/json", "Accept: text/event-stream\nAccept: application/json",
			"Accept: application/json", "Accept: */*", "Accept: application/*, text/*", "Accept:", "Accept: text/html",
			"Accept: text/event-stream", "Accept: Application/JSON;q=0.9 , TEXT/event-stream;q=1",
			"Accept: application/jsonl",
			"Content-Type: application/json; charset=utf-8", "Content-Type: Application/JSON",
			"Content-Type: text/plain",
			"Content-Type:", "Content-Type: application/json-seq", "Last-Event-ID: 1", "Mcp-Session-Id: abc",
			"Mcp-Protocol-Version: " + version, "Mcp-Protocol-Version: 2025-06-18", "Mcp-Method: ping",
			"Mcp-Name: text",
			"Mcp-Param-Text: other",
		} {
			all = append(all, probe{usual.headers + "\n" + more, body})
		}
		for _, routing := range []string{
			"", "Mcp-Name: echo", "Mcp-Method: tools/list", "Mcp-Method: tools/call",
			"Mcp-Method: TOOLS/CALL\nMcp-Name: echo",
			"Mcp-Method: tools/call\nMcp-Name: text", "Mcp-Method: tools/call\nMcp-Name: Echo",
			"Mcp-Method: tools/call\nMcp-Name:",
			"Mcp-Method: tools/call\nMcp-Name: =?base64?ZWNobw==?=",
			"Mcp-Method: tools/call\nMcp-Name: =?base64?dGV4dA==?=",
			"Mcp-Method: tools/call\nMcp-Name: =?base64?ZWNobw?=",
			"Mcp-Method: tools/call\nMcp-Name: =?BASE64?ZWNobw==?=",
			"Mcp-Method: tools/call\nMcp-Name: =?base64?=", "Mcp-Method: tools/call\nMcp-Name: echo\nMcp-Name: echo",
		} {
			all = append(all, probe{"Mcp-Protocol-Version: " + version + "\n" + routing, body})
		}
	}
	return all
}
