package toolcatalog_test

import (
	"context"
	"fmt"

	"github.com/portico/portico/toolcatalog"
)

// FeedRequest and Feed are the application's own types.
type (
	FeedRequest struct {
		FeedURL    string `json:"feed_url"`
		CategoryID int64  `json:"category_id"`
		Crawler    bool   `json:"crawler"`
		Password   string `json:"password"`
	}
	Feed struct {
		ID       int64  `json:"id"`
		Title    string `json:"title"`
		Password string `json:"password"`
		Category struct {
			Title string `json:"title"`
		} `json:"category"`
	}
)

func ExampleTool_ownTypes() {
	cat := toolcatalog.New()
	feeds := cat.Toolset("feeds")
	feeds.Describe("POST /v1/feeds", toolcatalog.Tool{
		Name:        "subscribe",
		Description: "Subscribes to a feed.",
		Body:        FeedRequest{},
		Flat:        true,
		Require:     []string{"feed_url"},
		Pick:        []string{"category_id", "crawler"},
		Tags:        map[string]string{"crawler": `doc:"Fetch each article's whole text."`},
	})
	fmt.Println(cat.Check())
	// Output: <nil>
}

func ExampleRewrite() {
	type byFeed struct {
		ID int64 `path:"feedID"`
	}
	type feedSummary struct {
		ID       int64  `json:"id"`
		Title    string `json:"title"`
		Category string `json:"category"`
	}
	cat := toolcatalog.New()
	cat.Toolset("feeds").Describe("GET /v1/feeds/{feedID}", toolcatalog.Tool{
		Name:        "get_feed",
		Description: "Returns one feed.",
		Input:       byFeed{},
		Rename:      map[string]string{"feedID": "feed_id"},
		Output: toolcatalog.Rewrite(func(_ context.Context, feed Feed) (feedSummary, error) {
			return feedSummary{ID: feed.ID, Title: feed.Title, Category: feed.Category.Title}, nil
		}),
	})
	fmt.Println(cat.Check())
	// Output: <nil>
}
