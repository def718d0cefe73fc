package approval_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func readTool(name string) toolcatalog.Tool {
	return toolcatalog.Tool{Name: name, Description: "A tool under test.", ReadOnly: new(true)}
}

func overHundred(_ context.Context, args toolcatalog.Arguments) (bool, error) {
	var amount int64
	err := args.Get("requestBody.amount", &amount)
	return amount > 100, err
}

func hasAPerson(ctx context.Context, _ toolcatalog.Arguments) (bool, error) {
	id, _ := caller.FromContext(ctx)
	return id.User != "", nil
}

func TestARuleDecidesForEachCall(t *testing.T) {
	h := newHost(t)
	h.refund.Confirm = &toolcatalog.Confirmation{When: overHundred}
	c := h.start().call(withForms)
	c.send().want("done:")
	h.wantAudit(mcpapi.OK, "", "")
	for _, arguments := range []string{
		`{"order":7,"requestBody":{"amount":101}}`, `{"order":7,"requestBody":"{\"amount\":\"101\"}"}`,
	} {
		c.arguments = arguments
		c.send().want("form:", `{"amount":101}`)
	}
	c.arguments = `{"order":7,"requestBody":{"amount":1,"Amount":101}}`
	c.send().want("refused:")
	h.wantRefunds(refunded50)
}

func TestARuleReadsFlatArgumentsByTheirOwnNames(t *testing.T) {
	h := newHost(t)
	h.refund.Flat, h.refund.Rename = true, map[string]string{"amount": "cents"}
	h.refund.Confirm.When = func(_ context.Context, args toolcatalog.Arguments) (bool, error) {
		var cents int
		err := args.Get("cents", &cents)
		return cents > 100, err
	}
	c := h.start().call(withForms)
	c.arguments = `{"order":7,"cents":101}`
	c.send().want("form:", "cents: 101")
	c.arguments = `{"order":7,"cents":50}`
	c.send().want("done:")
}

func TestARuleThatFailsStopsTheCall(t *testing.T) {
	get := func(name string) func(context.Context, toolcatalog.Arguments) (bool, error) {
		return func(_ context.Context, args toolcatalog.Arguments) (bool, error) {
			return false, args.Get(name, new(bool))
		}
	}
	for name, when := range map[string]func(context.Context, toolcatalog.Arguments) (bool, error){
		"a misspelt argument": get("ordr"),
		"a misspelt member":   get("requestBody.amnt"),
		"another type":        get("requestBody.amount"),
		"an error":            func(context.Context, toolcatalog.Arguments) (bool, error) { return false, errDown },
		"a panic":             func(context.Context, toolcatalog.Arguments) (bool, error) { panic(errDown) },
		"a write": func(ctx context.Context, _ toolcatalog.Arguments) (bool, error) {
			return false, toolcatalog.Call(ctx, "POST /orders/{order}/refunds", refundInput{}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.refund.Confirm.When = when
			h.start().call(withForms).send().want("refused: The call could not be made, so nothing was done", "!secret")
			h.wantRefunds()
		})
	}
}

func TestAQuestionReadsTheAPIAsTheCaller(t *testing.T) {
	h := newHost(t)
	worded := 0
	h.refund.Confirm.Question = func(ctx context.Context, args toolcatalog.Arguments) (string, error) {
		var in struct {
			Order int `path:"order"`
		}
		var order struct{ Title string }
		err := errors.Join(args.Get("order", &in.Order), toolcatalog.Call(ctx, "GET /orders/{order}", in, &order))
		if in.Order == 8 {
			return "", toolcatalog.Errorf("Order 8 is closed.")
		}
		worded++
		return fmt.Sprintf("Run %s on <%s>?", args.Tool(), order.Title), err
	}
	c := h.start().call(withForms)
	asked := c.send().want("form: Run refund on <Lamp of user-1>?\n\nThe model chose", `{"amount":50}`)
	h.open("user-1", h.call(oldClient).send().link()).want(200, "Run refund on &lt;Lamp of user-1&gt;?")
	asked.reply(yes).send().want("done:")
	if worded != 1 {
		t.Errorf("the question was worded %d times", worded)
	}
	c.arguments = `{"order":8,"requestBody":{"amount":1}}`
	c.send().want("refused: Order 8 is closed.")
}

func TestAServiceKeyIsRefusedUnlessTheRuleExemptsIt(t *testing.T) {
	h := newHost(t).start()
	c := h.call(withForms)
	c.token = "service"
	c.send().want("refused:", "belongs to no person")
	h.wantRefunds()

	c.host = newHost(t)
	c.refund.Confirm.When = hasAPerson
	c.start().call(withForms).send().want("form:")
	c.send().want("done:")
}

func TestTheServersRuleCoversEveryDestructiveTool(t *testing.T) {
	for name, test := range map[string]struct {
		server *toolcatalog.Confirmation
		change func(*toolcatalog.Tool)
		want   string
	}{
		"nobody asks":   {nil, func(t *toolcatalog.Tool) { t.Confirm = nil }, "done:"},
		"destructive":   {&toolcatalog.Confirmation{}, func(t *toolcatalog.Tool) { t.Confirm = nil }, "form:"},
		"only adds":     {&toolcatalog.Confirmation{}, func(t *toolcatalog.Tool) { t.Confirm, t.Destructive = nil, new(false) }, "done:"},
		"its own rule":  {&toolcatalog.Confirmation{}, func(t *toolcatalog.Tool) { t.Confirm.When = overHundred }, "done:"},
		"browser holds": {&toolcatalog.Confirmation{InBrowser: true}, func(*toolcatalog.Tool) {}, "url:"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.config.ConfirmDestructive = test.server
			test.change(&h.refund)
			h.start().call(withEither).send().want(test.want)
		})
	}
}

func TestADispatcherIsNoWayRound(t *testing.T) {
	h := newHost(t)
	h.config.Search = true
	c := h.start().call(withForms)
	c.arguments = `{"name":"refund","arguments":` + refund50 + `}`
	for _, c.tool = range []string{"call_read_tool", "call_additive_tool"} {
		c.send().want("refused:")
	}
	c.tool = "call_destructive_tool"
	asked := c.send().want("form:", "order: 7")
	h.wantRefunds()
	asked.reply(yes).send().want("done:")
	h.wantRefunds(refunded50)
}

func TestAFunctionIsNoWayRound(t *testing.T) {
	type renamed struct {
		ID   int `path:"id"`
		Body refund
	}
	send := map[string]func(context.Context, refund) error{
		"the route": func(ctx context.Context, r refund) error {
			return toolcatalog.Call(ctx, "POST /orders/{id}/refunds", renamed{7, r}, nil)
		},
		"a slash": func(ctx context.Context, r refund) error {
			type input struct {
				ID   string `path:"id,slashes"`
				Body refund
			}
			return toolcatalog.Call(ctx, "POST /orders/7{id}/refunds", input{"a/b", r}, nil)
		},
		"a patch": func(ctx context.Context, r refund) error {
			type input struct {
				ID   int `path:"id"`
				Body []refund
			}
			return toolcatalog.Call(ctx, "POST /orders/{id}/refunds", input{7, []refund{r}}, nil)
		},
		"a literal": func(ctx context.Context, r refund) error {
			return toolcatalog.Call(ctx, "POST /orders/7/refunds", struct{ Body refund }{r}, nil)
		},
	}
	always, inBrowser := &toolcatalog.Confirmation{}, &toolcatalog.Confirmation{InBrowser: true}
	large, never := &toolcatalog.Confirmation{When: overHundred}, &toolcatalog.Confirmation{
		When: func(context.Context, toolcatalog.Arguments) (bool, error) { return false, nil },
	}
	for i, test := range []struct {
		route, function *toolcatalog.Confirmation
		how             string
		amount          int
		runs            bool
	}{
		{always, nil, "the route", 50, false},
		{always, nil, "a literal", 50, false},
		{always, nil, "a slash", 50, false},
		{always, never, "the route", 50, false},
		{always, always, "the route", 50, true},
		{inBrowser, always, "the route", 50, false},
		{large, nil, "the route", 50, true},
		{large, nil, "the route", 101, false},
		{large, nil, "a literal", 101, false},
		{large, nil, "a patch", 101, false},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			h := newHost(t)
			h.refund.Confirm, h.config.Toolsets = test.route, []string{"flows"} // the route's tool is not even served
			toolcatalog.AddFunc(h.catalog.Toolset("flows"), func(ctx context.Context, r refund) (string, error) {
				return "Cancelled.", send[test.how](ctx, r)
			}, toolcatalog.Tool{Name: "cancel", Description: "Cancels an order.", Confirm: test.function})
			c := h.start().call(withForms)
			c.tool, c.arguments = "cancel", fmt.Sprintf(`{"amount":%d}`, test.amount)
			a := c.send()
			if test.function == always {
				a = a.reply(yes).send()
			}
			if test.runs {
				h.wantRefunds(refunded50)
				return
			}
			a.want("refused: cancel stopped at a step that the user must confirm")
			h.wantRefunds()
		})
	}
}

func TestAConfirmationThatCannotBeAskedIsAStartUpFault(t *testing.T) {
	h := newHost(t).start()
	h.config.Confirmer = nil
	_, err := mcpapi.New(h.config)
	contains(t, fmt.Sprint(err), "refund", "needs confirming, and nothing keeps approvals")

	h = newHost(t)
	h.refund.Confirm.InBrowser, h.desk.SignedIn, h.desk.LoginURL = true, nil, ""
	contains(t, fmt.Sprint(h.build()), "must be confirmed in the browser")

	_, err = approval.New(approval.Config{LoginURL: "/login", Path: "approve"})
	contains(t, fmt.Sprint(err), "Store is nil", "Secrets", "SignedIn is nil", "PublicURL", "Path")
}

func TestAnApprovalIsForOneToolAtOneEndpoint(t *testing.T) {
	h := newHost(t).start()
	c := h.call(oldClient)
	h.open("user-1", c.send().link()).press("approve")
	for name, change := range map[string]func(*host){
		"tool": func(other *host) { other.refund.Name = "repay" },
		"site": func(other *host) { other.config.PublicURL, other.desk.PublicURL = origin+"/eu", origin+"/eu" },
		"path": func(other *host) { other.config.Path = "/admin" },
	} {
		t.Run(name, func(t *testing.T) {
			other := newHost(t)
			other.desk.Store = h.desk.Store
			change(other)
			elsewhere := other.start().call(oldClient)
			elsewhere.tool = other.refund.Name
			elsewhere.send().want("the user must approve")
			other.wantRefunds()
		})
	}
	c.send().want("done:")
}

func TestANoHoldsWhenTheRuleWouldNoLongerAsk(t *testing.T) {
	h, asks := newHost(t), true
	h.refund.Confirm.When = func(context.Context, toolcatalog.Arguments) (bool, error) { return asks, nil }
	asked := h.start().call(withForms).send()
	asks = false
	asked.reply(`{"action":"decline"}`).send().want("The user declined")
	h.wantRefunds()
}

func TestARuleCannotReadTheRouteThatItGuards(t *testing.T) {
	h, runs := newHost(t), 0
	export := readTool("export")
	export.Output = refund{}
	export.Confirm = &toolcatalog.Confirmation{When: func(ctx context.Context, _ toolcatalog.Arguments) (bool, error) {
		if runs++; runs > 1 {
			return false, nil
		}
		return false, toolcatalog.Call(ctx, "GET /export", nil, nil)
	}}
	h.mux.HandleFunc(h.catalog.Toolset("orders").HandleFunc("GET /export",
		func(http.ResponseWriter, *http.Request) { t.Error("the route was read") }, export))
	c := h.start().call(withForms)
	c.token, c.tool, c.arguments = "key", "export", `{}`
	c.send().want("refused:", "a step that the user must confirm")
}
