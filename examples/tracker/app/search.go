package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

type listIssuesInput struct {
	Query    string   `query:"q" maxLength:"200" doc:"Words that must all be in the title or description."`
	Project  string   `query:"project" doc:"A project's key, such as WEB."`
	Status   []string `query:"status" enum:"open,in_progress,closed" doc:"Any of these. Without it, closed issues are listed too."`
	Priority []string `query:"priority" enum:"urgent,high,normal,low" doc:"Any of these."`
	Assignee string   `query:"assignee" doc:"A user's name, \"me\", or \"none\"."`
	Label    string   `query:"label"`
	IdleDays int      `query:"idle_days" minimum:"0" maximum:"10000" doc:"Only issues unchanged for at least this many days."`
	Sort     string   `query:"sort" enum:"newest,priority,idlest" default:"newest"`
	Limit    int      `query:"limit" minimum:"1" maximum:"100" default:"25"`
	Page     int      `query:"page" minimum:"1" maximum:"1000000" default:"1"`
}

// IssueList is one page of the issues that match.
type IssueList struct {
	Issues   []Issue `json:"issues"`
	Total    int     `json:"total" doc:"How many match, on all pages."`
	NextPage int     `json:"next_page,omitempty" doc:"Absent on the last page."`

	previousPage int // the nearest earlier page that has issues, or 0
}

var orders = map[string]string{
	"newest":   `id DESC`,
	"priority": `CASE priority WHEN 'urgent' THEN 0 WHEN 'high' THEN 1 WHEN 'normal' THEN 2 ELSE 3 END, id`,
	"idlest":   `updated_at, id`,
}

func (a *App) listIssues(r *http.Request) (list IssueList, err error) {
	sort := cmp.Or(r.FormValue("sort"), "newest")
	limit, limitErr := queryInt(r, "limit", 25, 1, 100)
	page, pageErr := queryInt(r, "page", 1, 1, 1000000)
	where, args, err := a.issueFilter(r)
	if err != nil {
		return list, err
	}
	if err := errors.Join(limitErr, pageErr, checkOneOf("sort", &sort, slices.Sorted(maps.Keys(orders)))); err != nil {
		return list, err
	}
	count := a.db.QueryRowContext(r.Context(), `SELECT COUNT(*) FROM issues WHERE `+where, args...)
	if err := count.Scan(&list.Total); err != nil {
		return list, err
	}
	list.previousPage = min(page-1, (list.Total+limit-1)/limit)
	if page*limit < list.Total {
		list.NextPage = page + 1
	}
	list.Issues, err = queryAll(r.Context(), a.db, (*Issue).columns,
		fmt.Sprintf(`SELECT %s FROM issues WHERE %s ORDER BY %s LIMIT %d OFFSET %d`, issueColumns,
			where, orders[sort], limit, (page-1)*limit), args...)
	return list, err
}

// fold gives one spelling to texts that differ in letter case, or in how their accents are encoded.
// SQL's lower() will not do: SQLite's knows only ASCII, and PostgreSQL's depends on its locale.
func fold(text string) string { return norm.NFC.String(cases.Fold().String(norm.NFD.String(text))) }

// index saves the text by which an issue is found.
func index(ctx context.Context, tx *sql.Tx, issue IssueDetail) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO search_texts (issue, folded) VALUES ($1, $2)
		ON CONFLICT (issue) DO UPDATE SET folded = excluded.folded`, issue.ID, fold(issue.Title+" "+issue.Body))
	return err
}

// indexMissing indexes the sample issues, and those of a database that is older than the index.
func indexMissing(ctx context.Context, tx *sql.Tx) error {
	issues, err := queryAll(ctx, tx, func(i *IssueDetail) []any { return []any{&i.ID, &i.Title, &i.Body} },
		`SELECT id, title, body FROM issues WHERE NOT EXISTS (SELECT 1 FROM search_texts WHERE issue = issues.id)`)
	if err != nil {
		return err
	}
	for _, issue := range issues {
		if err := index(ctx, tx, issue); err != nil {
			return err
		}
	}
	return nil
}

var escapeLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// issueFilter returns the SQL condition for r's query. The caller's text is only in args.
func (a *App) issueFilter(r *http.Request) (where string, args []any, err error) {
	query, conditions := r.URL.Query(), []string{"TRUE"}
	add := func(condition string, value any) {
		args = append(args, value)
		conditions = append(conditions, strings.Replace(condition, "?", fmt.Sprint("$", len(args)), 1))
	}
	if err := checkText("q", new(query.Get("q")), 0, 200); err != nil {
		return "", nil, err
	}
	for word := range strings.FieldsSeq(query.Get("q")) {
		add(`EXISTS (SELECT 1 FROM search_texts WHERE issue = issues.id AND folded LIKE ? ESCAPE '\')`,
			"%"+escapeLike.Replace(fold(word))+"%")
	}
	if key := query.Get("project"); key != "" {
		key, err = a.projectKey(r.Context(), key)
		if err != nil {
			return "", nil, err
		}
		add(`project = ?`, key)
	}
	for column, valid := range map[string][]string{"status": statuses, "priority": priorities} {
		wanted := slices.DeleteFunc(query[column], func(value string) bool { return value == "" })
		for _, value := range wanted {
			err = cmp.Or(err, checkOneOf(column, &value, valid))
		}
		for _, value := range valid {
			if len(wanted) > 0 && !slices.Contains(wanted, value) {
				add(column+` <> ?`, value)
			}
		}
	}
	if name := query.Get("assignee"); name == "none" {
		add(`assignee = ?`, "")
	} else if name != "" {
		add(`assignee = lower(?)`, userNamed(r.Context(), name))
	}
	if label := query.Get("label"); label != "" {
		add(`EXISTS (SELECT 1 FROM labels WHERE issue = issues.id AND name = lower(?))`, label)
	}
	days, daysErr := queryInt(r, "idle_days", 0, 0, 10000)
	if days > 0 {
		add(`updated_at <= ?`, time.Now().AddDate(0, 0, -days).Unix())
	}
	return strings.Join(conditions, " AND "), args, errors.Join(err, daysErr)
}
