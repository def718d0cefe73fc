package mcpapi

import (
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/portico/portico/caller"
)

// series holds the attributes of one time series of the duration metric. A
// client cannot add new values to any of them.
type series struct {
	ending
	method, target, version string
	kind                    caller.Kind
	httpMajor, httpMinor    int // zero on stdio
}

type measure struct {
	attributes []attribute.KeyValue
	options    []metric.RecordOption
}

func (t *telemetry) measure(s series) *measure {
	if m, ok := t.measures.Load(s); ok {
		return m.(*measure)
	}
	attributes := s.attributes()
	m := &measure{attributes, []metric.RecordOption{metric.WithAttributes(attributes...)}}
	t.measures.Store(s, m)
	return m
}

func (s series) attributes() []attribute.KeyValue {
	var all []attribute.KeyValue
	add := func(key, value string) {
		if value != "" {
			all = append(all, attribute.String(key, value))
		}
	}
	add("mcp.method.name", s.method)
	add("mcp.protocol.version", s.version)
	if s.method == "tools/call" {
		add("gen_ai.operation.name", "execute_tool")
		add("gen_ai.tool.name", s.target)
	} else {
		add("gen_ai.prompt.name", s.target)
	}
	add("network.transport", s.transport())
	if s.httpMajor > 0 {
		add("network.protocol.name", "http")
		add("network.protocol.version", s.httpVersion())
	}
	add("portico.credential.kind", string(s.kind))
	add("portico.outcome", string(s.outcome))
	add("error.type", s.errorType())
	if s.code != 0 {
		add("rpc.response.status_code", strconv.FormatInt(s.code, 10))
	}
	if s.status != 0 {
		all = append(all, attribute.Int("http.response.status_code", s.status))
	}
	return all
}

func (s series) transport() string {
	switch s.httpMajor {
	case 0:
		return "pipe"
	case 3:
		return "quic"
	}
	return "tcp"
}

func (s series) httpVersion() string {
	if s.httpMajor == 1 {
		return "1." + strconv.Itoa(s.httpMinor)
	}
	return strconv.Itoa(s.httpMajor)
}
