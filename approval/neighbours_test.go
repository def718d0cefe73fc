package approval_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const payments = `
openapi: 3.1.0
info: {title: Payments, version: "1"}
paths:
  /pay:
    post:
      operationId: pay
      description: Pays.
      parameters:
        - {name: rush, in: query, schema: {type: boolean}}
        - {name: fee, in: query, required: true, schema: {type: integer, default: 500}}
        - {name: tip, in: cookie, schema: {type: integer}}
        - {name: count, in: query, schema: {type: integer}}
        - {name: extra, in: query, schema: {type: object, additionalProperties: true}}
      requestBody:
        content: %s
      responses: {"204": {description: Paid.}}
components:
  schemas:
    Payment:
      type: object
      properties:
        amount: {type: integer}
        count: {type: integer}
        to: {anyOf: [{type: string}, {type: object, properties: {abroad: {type: boolean}}}]}
`

const (
	payment    = `{schema: {$ref: "#/components/schemas/Payment"}}`
	asJSON     = `{application/json: ` + payment + `}`
	asForm     = `{application/x-www-form-urlencoded: ` + payment + `}`
	orAsFile   = `{application/json: ` + payment + `, application/pdf: {schema: {type: string, format: binary}}}`
	asAnyPatch = `{application/merge-patch+json: ` + payment +
		`, application/json-patch+json: {schema: {type: array, items: {type: object}}}}`
)

// pay returns a call of an operation whose rule asks if the named value is over 100, or true.
func pay(t *testing.T, content, name string) call {
	h := newHost(t)
	h.refund.Destructive, h.refund.Confirm = new(false), nil
	h.mux.HandleFunc("POST /pay", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	if _, err := openapi.Add(h.catalog, fmt.Appendf(nil, payments, content), openapi.Config{All: true}); err != nil {
		t.Fatal(err)
	}
	h.config.APIChecksPermissions = true
	h.config.ConfirmDestructive = &toolcatalog.Confirmation{
		When: func(_ context.Context, args toolcatalog.Arguments) (bool, error) {
			var value any
			err := args.Get(name, &value)
			number, _ := value.(float64)
			return number > 100 || value == true, err
		},
		Question: func(_ context.Context, args toolcatalog.Arguments) (string, error) {
			return "Pay?", args.Get(name, new(any))
		},
	}
	toolcatalog.AddFunc(h.catalog.Toolset("flows"), func(ctx context.Context, _ struct{}) (string, error) {
		return "Paid.", toolcatalog.Call(ctx, "POST /pay", nil, nil)
	}, toolcatalog.Tool{Name: "settle", Description: "Pays.", Destructive: new(false)})
	c := h.start().call(withForms)
	c.token, c.tool = "key", "pay"
	return c
}

func TestAValueThatTheRuleCannotSeeIsAskedAbout(t *testing.T) {
	const unworded = "form: Allow this call"
	for i, test := range []struct{ content, name, arguments, want string }{
		{asAnyPatch, "amount", `{"requestBody":{"amount":5}}`, "done:"},
		{asAnyPatch, "amount", `{"requestBody":{}}`, "done:"},
		{asAnyPatch, "amount", `{"requestBody":{"amount":500}}`, "form: Pay?"},
		{asAnyPatch, "amount", `{"requestBody":[{"op":"add","path":"/amount","value":500}]}`, unworded},
		{asJSON, "to.abroad", `{"requestBody":{"to":"{\"abroad\":true}"}}`, unworded},
		{orAsFile, "amount", `{"requestBody":{"base64":"NTAw"}}`, unworded},
		{asJSON, "rush", `{"rush":false,"requestBody":{"rush":false}}`, "done:"},
		{asForm, "amount", `{"requestBody":{"amount":5},"extra":{"a":1}}`, "done:"},
		{asForm, "rush", `{"rush":false,"requestBody":{"rush":true}}`, unworded},
		{asForm, "amount", `{"extra":{"amount":500}}`, unworded},
		{asForm, "to.abroad", `{"requestBody":{"to[abroad]":true}}`, unworded},
		{asJSON, "tip", `{"tip":500}`, "tip: 500"},
		{asJSON, "amount", `{"requestBody":{"amount":5},"extra":{"amount":500}}`, unworded},
		{asJSON, "count", `{"requestBody":{"count":500}}`, unworded},
		{asJSON, "requestBody.count", `{"count":5,"requestBody":{"count":5}}`, "done:"},
		{asJSON, "requestBody.count", `{"count":500,"requestBody":{"count":5}}`, unworded},
		{asForm, "requestBody.count", `{"count":500}`, unworded},
		{asForm, "requestBody", `{"requestBody":{"amount":5,"count":1},"count":1,"extra":{"a":1}}`, "done:"},
		{asForm, "requestBody", `{"requestBody":{"amount":5},"extra":{"amount":500}}`, unworded},
		{orAsFile, "requestBody", `{"requestBody":{"base64":"NTAw"}}`, unworded},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			c := pay(t, test.content, test.name)
			c.arguments = test.arguments
			if a := c.send().want(test.want); test.want != "done:" {
				a.reply(yes).send().want("done:")
			}
		})
	}
}

func TestADefaultIsJudgedAndShownAsTheServers(t *testing.T) {
	c := pay(t, asJSON, "fee")
	c.arguments = `{"rush":true}`
	c.send().want("The model chose these values:\n  rush: true\n\nThe server adds:\n  fee: 500")
	c.tool, c.arguments = "settle", `{}`
	c.send().want("refused: settle stopped at a step")
}

func TestAFlatToolsQuestionUsesItsOwnNames(t *testing.T) {
	h := newHost(t)
	h.refund.Input = struct {
		Order int `path:"order"`
		Body  struct {
			refund
			Sig     string `json:"sig"`
			Options struct {
				Mail  bool `json:"mail,omitempty"`
				Force bool `json:"force"`
			} `json:"options"`
		}
	}{}
	h.refund.Flat, h.refund.Rename = true, map[string]string{"amount": "cents", "options": "how", "order": "id"}
	h.refund.Fix = map[string]any{"sig": "hunter2", "options.force": true}
	c := h.start().call(withForms)
	c.arguments = `{"cents":5,"how":{"mail":true},"id":7}`
	c.send().want("values:\n  id: 7\n  cents: 5\n  how: {\"mail\":true}\n\n", "\n  how.force: true",
		"\n  sig: (not shown)", "!requestBody", "!hunter2")
	c.capabilities = oldClient
	h.open("user-1", c.send().link()).want(200, "<dt>cents</dt>", "!requestBody", "!hunter2")
}

func TestTheLimitsCountWhatIsShown(t *testing.T) {
	h := newHost(t)
	h.refund.Flat = true
	c := h.start().call(withEither)
	for note, want := range map[string]string{
		strings.Repeat("x", 3000):    "form:",
		strings.Repeat("\x7f", 1000): "url:", // each is shown in six bytes
		strings.Repeat("x", 600_000): "url:",
	} {
		c.arguments = `{"order":7,"amount":1,"note":"` + note + `"}`
		c.send().want(want)
	}

	c.host = newHost(t)
	c.desk.SignedIn, c.desk.LoginURL = nil, ""
	c.start()
	c.arguments = `{"order":7,"requestBody":{"note":"` + strings.Repeat("x", 5000) + `","amount":9}}`
	c.send().want("?\n\nThe values are long. Decline unless you can see")
}

func TestEachPartOfAConfirmedReadIsAskedAboutAsSuch(t *testing.T) {
	h := newHost(t)
	export := readTool("export")
	export.Output, export.Confirm, export.MaxResultChars = []refund{}, &toolcatalog.Confirmation{}, 2000
	h.mux.HandleFunc(h.catalog.Toolset("orders").HandleFunc("GET /export", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `[%s{"amount":2}]`, strings.Repeat(`{"amount":1},`, 500))
	}, export))
	c := h.start().call(withForms)
	c.token, c.tool, c.arguments = "key", "export", `{"fields":["amount"]}`
	first := c.send().want(`fields: ["amount"]`).reply(yes).send().want("done:", "nextOffset")
	_, offset, _ := strings.Cut(first.String(), `"nextOffset":"`)
	offset, _, _ = strings.Cut(offset, `"`)
	c.arguments = `{"fields":["amount"],"offset":"` + offset + `"}`
	c.send().want("form:", `offset: "`+offset).reply(yes).send().want("done:")
}

func TestAQuestionNeedsNoSecondPlaceAmongTheCallsInFlight(t *testing.T) {
	h := newHost(t)
	h.config.Limits.CallerCalls = 1
	h.refund.Confirm.Question = func(context.Context, toolcatalog.Arguments) (string, error) { return "Sure?", nil }
	h.start().call(withForms).send().want("form: Sure?").reply(yes).send().want("done:")
}

func TestADismissedQuestionThatNobodyCanAnswerIsNotPending(t *testing.T) {
	h := newHost(t)
	h.desk.SignedIn, h.desk.LoginURL = nil, ""
	c := h.start().call(withForms)
	for order := range 25 {
		c.arguments = fmt.Sprintf(`{"order":%d,"requestBody":{"amount":1}}`, order)
		c.send().want("form:").reply(`{"action":"cancel"}`).send().want("did not answer")
	}
	h.wantRefunds()
}

func TestAWaitOutlastsTheHostsWriteTimeout(t *testing.T) {
	h := newHost(t)
	h.config.Limits.ConfirmWait = 700 * time.Millisecond
	h.start().call(oldClient).send().link()
	server := httptest.NewUnstartedServer(h)
	server.Config.WriteTimeout = 400 * time.Millisecond
	server.Start()
	defer server.Close()
	r, _ := http.NewRequest(http.MethodPost, server.URL+"/mcp", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":`+refund50+`}}`))
	r.Host = "shop.example.com"
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer user-1"}}
	res, err := server.Client().Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	contains(t, string(body), "has not answered")
}

func TestProgressRisesThroughASlowRuleAndItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		slow := readTool("slow")
		slow.Confirm = &toolcatalog.Confirmation{When: func(context.Context, toolcatalog.Arguments) (bool, error) {
			time.Sleep(6 * time.Second)
			return false, nil
		}}
		toolcatalog.AddFunc(h.catalog.Toolset("flows"), func(context.Context, struct{}) (string, error) {
			time.Sleep(6 * time.Second)
			return "Finished.", nil
		}, slow)
		r := httptest.NewRequest(http.MethodPost, origin+"/mcp", strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slow","_meta":{"progressToken":1}}}`))
		r.Header = http.Header{
			"Content-Type": {"application/json"}, "Authorization": {"Bearer key"},
			"Accept": {"application/json, text/event-stream"},
		}
		w := httptest.NewRecorder()
		h.start().ServeHTTP(w, r)
		if got := w.Body.String(); strings.Count(got, `"progress":0.001`) != 1 || !strings.Contains(got, "Finished.") {
			t.Error(got)
		}
	})
}

func TestTheDefaultOfAMemberIsShownAsTheServers(t *testing.T) {
	h := newHost(t)
	h.refund.Input = struct {
		Order int `path:"order"`
		Tell  struct {
			By string `json:"by,omitempty" default:"mail"`
			At string `json:"at,omitempty"`
		} `query:"tell,deepObject"`
	}{}
	c := h.start().call(withForms)
	c.arguments = `{"order":7,"tell":{"at":"noon"}}`
	c.send().want("tell: {\"at\":\"noon\"}\n\nThe server adds:\n  tell.by: \"mail\"")
	c.arguments = `{"order":7,"tell":{"by":"post"}}`
	c.send().want(`tell: {"by":"post"}`, "!The server adds")
}

func TestAnotherToolsPathValueIsNoWayRound(t *testing.T) {
	h := newHost(t)
	h.mux.HandleFunc(h.catalog.Toolset("orders").HandleFunc("POST /orders/{path...}",
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) },
		toolcatalog.Tool{Name: "attach", Description: "Attaches.", Output: toolcatalog.NoContent{}, Input: struct {
			Path string `path:"path"`
		}{}}))
	c := h.start().call(withForms)
	c.token, c.tool, c.arguments = "key", "attach", `{"path":"7/notes"}`
	c.send().want("done:")
	for _, path := range []string{"7/refunds", "7%2Frefunds", "7/a/../refunds", "7//refunds"} {
		c.arguments = `{"path":"` + path + `"}`
		c.send()
		h.wantRefunds()
	}
}
