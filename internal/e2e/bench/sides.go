package main

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing/fstest"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
)

// A side is one way to serve the API, to those whom the guard lets in.
type side func(api, guard) http.Handler

var sides = map[string]side{
	"REST":      func(a api, g guard) http.Handler { return g.require(a) },
	"Portico":   func(a api, g guard) http.Handler { return must(mcpapi.New(portico(a, g))).Wrap(g.signIn) },
	"Traced":    tracedPortico,
	"Skills":    porticoWithSkills,
	"mcp-go":    markThreeLabs,
	"SDK raw":   rawSDK,
	"SDK typed": typedSDK,
}

// portico has every default, but for a rate that the load cannot reach.
func portico(a api, g guard) mcpapi.Config {
	var audited atomic.Int64
	return mcpapi.Config{
		Name: "bench", PublicURL: publicURL, Catalog: a.catalog, API: a.ServeMux, Auth: g.authenticators,
		Audit:  func(context.Context, mcpapi.Call) { audited.Add(1) },
		Limits: mcpapi.Limits{CallsPerSecond: 1e6},
	}
}

// tracedPortico records every span and duration, and exports none.
func tracedPortico(a api, g guard) http.Handler {
	c := portico(a, g)
	c.TracerProvider = sdktrace.NewTracerProvider()
	c.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))
	return must(mcpapi.New(c))
}

func porticoWithSkills(a api, g guard) http.Handler {
	files := fstest.MapFS{}
	for name, lines := range map[string]int{"small": 40, "large": 20_000} {
		text := "---\nname: " + name + "\ndescription: A skill.\n---\n" +
			strings.Repeat("Call \"list_records\" before you change a record.\n", lines)
		files[name+"/SKILL.md"] = &fstest.MapFile{Data: []byte(text)}
	}
	c := portico(a, g)
	c.Skills = must(skills.Load(files))
	return must(mcpapi.New(c))
}
