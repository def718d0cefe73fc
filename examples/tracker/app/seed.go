package app

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"time"
)

// Each sample project has an issue for every pair of its areas and the reports.
var sampleProjects = []struct {
	key, name string
	areas     []string
}{
	{"WEB", "Web shop", []string{
		"The checkout page", "The product search", "The shopping basket", "The order history", "The sign-up form",
		"The address book", "The wish list", "The returns form", "The review editor", "The gift card page",
	}},
	{"APP", "Mobile app", []string{
		"The home screen", "The barcode scanner", "The store finder", "The delivery map", "The payment sheet",
		"The notification inbox", "The loyalty card", "The photo gallery", "The support chat", "The settings screen",
	}},
	{"OPS", "Back office", []string{
		"The stock report", "The refund queue", "The price editor", "The invoice export", "The supplier list",
		"The shipping label printer", "The sales dashboard", "The catalogue import",
		"The coupon manager", "The picking list",
	}},
}

var sampleReports = []struct{ title, body, label, priority string }{
	{"crashes when the connection drops",
		"Start an action, then go offline before it ends. Expected an error and a way to retry.", "bug", "high"},
	{"shows another account's data after switching users",
		"Sign out, sign in as someone else, and go back. The earlier account's data is still shown.",
		"security", "urgent"},
	{"takes over five seconds to load",
		"It is worst for accounts with a long history. The same query runs once for each row.",
		"performance", "normal"},
	{"cannot be used with a screen reader", "The buttons have no names, and the focus is lost after each change.",
		"accessibility", "high"},
	{"shows times in UTC", "Set the time zone to Tokyo. Expected local times; some dates are a day off.",
		"bug", "normal"},
	{"loses input when the session expires",
		"Leave it open for an hour, then go on. After signing in again, everything typed is gone.", "bug", "high"},
	{"should remember its last filter", "People who use it daily set the same filter each time.", "feature", "low"},
	{"is unreadable in dark mode", "Secondary text is dark grey on black.", "design", "low"},
	{"garbles accented letters", "Enter a word such as \"crème\". It comes back as \"crÃ¨me\".", "bug", "normal"},
	{"needs a help article", "Support is asked about it several times a week, and has nothing to link to.",
		"docs", "low"},
}

var sampleComments = map[string]string{"in_progress": "Reproduced on staging. Working on it.",
	"closed": "Done, and checked on staging."}

// seed adds the accounts and 300 issues from the last ten months. They are the
// same in every new database, but for their dates.
func seed(ctx context.Context, tx *sql.Tx) error {
	var err error
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, args...)
		}
	}
	exec(`INSERT INTO settings (name, value) VALUES ('new', 'yes')`) // until the first credentials are issued
	for role := range roles {
		exec(`INSERT INTO users (name, role) VALUES ($1, $1)`, role)
	}
	for _, p := range sampleProjects {
		exec(`INSERT INTO projects (key, name) VALUES ($1, $2)`, p.key, p.name)
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	const count = 300
	for i, n := range random.Perm(count) {
		project, report := sampleProjects[n/100], sampleReports[n%10]
		title := fmt.Sprint(project.areas[n/10%10], " ", report.title)
		age := time.Duration(count-i) * 24 * time.Hour
		created := time.Now().Add(-age)
		updated := created.Add(age * time.Duration(random.IntN(100)) / 100)
		status, assignee := pick("open", "open", "in_progress", "closed", "closed"),
			pick("admin", "developer", "developer")
		if status == "open" {
			assignee = pick("", "", assignee)
		}
		exec(`INSERT INTO issues (project, title, body, status, priority, author, assignee, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			project.key, title, report.body, status, report.priority, pick("admin", "developer"),
			assignee, created.Unix(), updated.Unix())
		exec(`INSERT INTO labels (issue, name) VALUES ($1, $2)`, i+1, report.label)
		if comment, ok := sampleComments[status]; ok {
			exec(`INSERT INTO comments (issue, author, body, created_at) VALUES ($1, $2, $3, $4)`,
				i+1, assignee, comment, updated.Unix())
		}
	}
	return err
}
