package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func shop() []Doc {
	var docs []Doc
	for line := range strings.Lines(`list_orders|GET /orders|List orders|status
get_order|GET /orders/{id}|Get an order|
create_order|POST /orders|Create an order|
update_order|PATCH /orders/{id}|Update an order|
delete_order|DELETE /orders/{id}|Delete an order|
list_order_notes|GET /orders/{id}/notes|List an order's notes|
get_invoice_legacy|GET /v0/invoices/{id}|Get an invoice|
get_invoice|GET /v1/invoices/{id}|Get an invoice|
op7|DELETE /coupons/:id||
op8|GET /coupons/:id||
op9|POST /coupons||
op10|POST /coupons/{id}||
post_lists|POST /lists|Add a mailing list|
get_lists|GET /lists|Get mailing lists|
enableWebhook|POST /webhooks/{id}/enable|Enable a webhook|
disableWebhook|POST /webhooks/{id}/disable|Disable a webhook|
usergroups_list|GET /usergroups.list||
getPriceList|GET /price-list|Get the price list|
listHTTPProxyURLs|GET /x||
list_reviewers|GET /reviewers||
list_stock_keeping_units|GET /units|List stock keeping units|
get_user|GET /users/{id}|Get a user|
get_me|GET /me|Get the current user|
quote_shipping||Work out a delivery's cost|postalCode
t1|GET /a|Lister les dépôts|
t2|GET /b|获取仓库列表|
t3|GET /c|删除订单|
t4|GET /d|Список заказов|
t5|GET /e|ユーザーを検索する|
t6|GET /f|주문을 취소합니다|`) {
		f := strings.Split(strings.TrimSpace(line), "|")
		method, path, _ := strings.Cut(f[1], " ")
		docs = append(docs, Doc{
			Name: f[0], Method: method, Path: path, Title: f[2], Args: strings.Fields(f[3]),
			ReadOnly: method == "GET" || method == "",
		})
	}
	return docs
}

func TestBestTool(t *testing.T) {
	docs := shop()
	x := New(docs)
	for query, want := range map[string]string{
		"remove a coupon":                      "op7",
		"show a coupon":                        "op8",
		"make a coupon":                        "op9",
		"how do I get rid of an order":         "delete_order",
		"edit a coupon":                        "op10",
		"new mailing list":                     "post_lists",
		"order delete":                         "delete_order",
		"change order 12":                      "update_order",
		"show me the orders":                   "list_orders",
		"show me order 12":                     "get_order",
		"order details":                        "get_order",
		"comments on an order":                 "list_order_notes",
		"fetch an invoice":                     "get_invoice",
		"GET_INVOICE_LEGACY":                   "get_invoice_legacy",
		"turn the web hook off":                "disableWebhook",
		"turn on a webhook":                    "enableWebhook",
		"groups":                               "usergroups_list",
		"pricelist":                            "getPriceList",
		"proxy url":                            "listHTTPProxyURLs",
		"reviewed":                             "list_reviewers",
		"SKUs":                                 "list_stock_keeping_units",
		"invocie":                              "get_invoice",
		"who am I":                             "get_me",
		"postal code":                          "quote_shipping",
		"get an order for coupons@invoice.com": "get_order",
		"we don't need that coupon any more":   "op7",
		"I need an order":                      "create_order",
		"show orders that should not ship":     "list_orders",
		"what should the orders be":            "list_orders",
		"depots":                               "t1",
		"我想看仓库":                                "t2",
		"заказы":                               "t4",
		"ﾕｰｻﾞｰ":                                "t5",
		"주문 취소":                                "t6",
	} {
		var got []string
		for _, i := range x.Search(query, 3, nil) {
			got = append(got, docs[i].Name)
		}
		if len(got) == 0 || got[0] != want {
			t.Errorf("%q found %v, want %s first", query, got, want)
		}
	}
}

func TestOrdersWithoutAKnownVerb(t *testing.T) {
	docs := []Doc{{Name: "a", Method: "POST", Path: "/cache"}, {Name: "b", Method: "GET", Path: "/cache"}}
	for query, want := range map[string]int{"zap the cache": 0, "the cache should be bigger": 0,
		"cache attachment": 1, "the cache": 1} {
		if got := New(docs).Search(query, 1, nil); !slices.Equal(got, []int{want}) {
			t.Errorf("%q found %v, want %d", query, got, want)
		}
	}
}

func TestNothingMatches(t *testing.T) {
	for _, query := range []string{"", " ?! ", "the of a", "zebra"} {
		if got := New(shop()).Search(query, 5, nil); len(got) > 0 {
			t.Errorf("%q found %v", query, got)
		}
	}
	if got := New(nil).Search("order", 5, nil); len(got) > 0 {
		t.Errorf("an empty index found %v", got)
	}
}

func TestHiddenToolsTakeNoPlace(t *testing.T) {
	x := New(shop())
	all := x.Search("delete_order", 4, nil)
	if got := x.Search("delete_order", 3, func(i int) bool { return i != all[0] }); !slices.Equal(got, all[1:]) {
		t.Errorf("got %v, want %v", got, all[1:])
	}
}

func TestLongQueryIsCut(t *testing.T) {
	for _, padding := range []string{strings.Repeat(" ", maxQueryBytes), strings.Repeat("z ", maxQueryWords)} {
		if got := New(shop()).Search(padding+"order", 5, nil); len(got) > 0 {
			t.Errorf("a word past the limit found %v", got)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"Projects_GetHTTPLogs": "[projects get http logs]",
		"repos/list-for-org":   "[repos list for org]",
		"listURLsV2":           "[list urls v2]",
		"getS3Bucket 2FA":      "[get s3 bucket 2fa]",
		"Créer":                "[creer]",
		"API仓库":                "[api 仓 仓库 库]",
	} {
		if got := fmt.Sprint(split(text)); got != want {
			t.Errorf("split(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestLexiconIsWellFormed(t *testing.T) {
	l := loadLexicon()
	for key := range l.related {
		if words := strings.Fields(key); len(words) > maxPhrase || !slices.Equal(split(key), words) {
			t.Errorf("no query can match %q", key)
		}
	}
	for verb, does := range l.verbs {
		if does == 0 {
			t.Errorf("%q is under an unknown action", verb)
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("turn the flag off", "setFlag", "/a/{b}/", "Sets it. See https://example.com", 5)
	f.Add("how do", "\xff", "{", "订单ー", 0)
	f.Add("un re é", "", ":", "ы", -1)
	f.Fuzz(func(t *testing.T, query, name, path, description string, limit int) {
		docs := slices.Concat(shop()[:3], []Doc{{Name: name, Title: query, Path: path,
			Description: description, Notes: []string{description}, Output: []string{name}, ReadOnly: true}})
		got := New(docs).Search(query, limit, func(i int) bool { return i != 1 })
		if len(got) > max(limit, 0) || slices.Contains(got, 1) ||
			len(slices.Compact(slices.Sorted(slices.Values(got)))) != len(got) {
			t.Errorf("got %v with limit %d and tool 1 hidden", got, limit)
		}
	})
}
