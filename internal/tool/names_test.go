package tool_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/tool"
)

func TestNameArguments(t *testing.T) {
	long := strings.Repeat("n", 70)
	params := []tool.Param{
		{In: tool.InQuery, Name: "$top"}, {In: tool.InQuery, Name: "top"}, {In: tool.InQuery, Name: "top[]"},
		{In: tool.InQuery, Name: "requestBody"}, {In: tool.InBody}, {In: tool.InPath, Name: "*"},
		{In: tool.InQuery, Name: long}, {In: tool.InHeader, Name: long},
	}
	tool.NameArguments(params)
	var got []string
	for _, p := range params {
		got = append(got, p.Arg)
	}
	want := []string{"top_query", "top", "top_query2", "requestBody_query", "requestBody", "path", long[:64], long[:57] + "_header"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestWellKnownNames(t *testing.T) {
	for _, c := range []struct {
		is      func(string) bool
		yes, no string
	}{
		{tool.IsPageSize, "limit per_page pageSize page[size] $top maxResults", "page offset size count credit_limit"},
		{
			tool.IsCredentialHeader,
			"Authorization proxy-authorization Cookie X-API-Key api_key X-Auth-Token Private-Token X-Amz-Security-Token X-CSRF-Token Ocp-Apim-Subscription-Key X-Client-Secret",
			"Idempotency-Key If-Match X-Request-Id X-Continuation-Token X-Page-Token X-Author X-Partition-Key",
		},
	} {
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for name := range strings.FieldsSeq(names) {
				if c.is(name) != want {
					t.Errorf("%s: want %v", name, want)
				}
			}
		}
	}
}
