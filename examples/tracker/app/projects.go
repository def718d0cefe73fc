package app

import (
	"context"
	"database/sql"
	"net/http"
	"regexp"
)

// Project is a group of issues.
type Project struct {
	Key  string `json:"key" pattern:"^[A-Z]{2,10}$" doc:"Such as WEB. It never changes."`
	Name string `json:"name" minLength:"1" maxLength:"100"`
}

type projectRef struct {
	Project string `path:"project" doc:"The project's key, such as WEB."`
}

// projectKey returns the key of a project that exists, given in any letter case.
func (a *App) projectKey(ctx context.Context, written string) (key string, err error) {
	err = a.db.QueryRowContext(ctx, `SELECT key FROM projects WHERE key = upper($1)`, written).Scan(&key)
	return key, orNotFound(err, "there is no project %q: list the projects for their keys", written)
}

func (a *App) listProjects(r *http.Request) ([]Project, error) {
	return queryAll(r.Context(), a.db, func(p *Project) []any { return []any{&p.Key, &p.Name} },
		`SELECT key, name FROM projects ORDER BY key`)
}

var projectKeyForm = regexp.MustCompile(`^[A-Z]{2,10}$`)

func (a *App) createProject(r *http.Request) (p Project, err error) {
	if err := decodeBody(r, &p); err != nil {
		return p, err
	}
	if !projectKeyForm.MatchString(p.Key) {
		return p, invalid("key must be 2 to 10 capital letters")
	}
	if err := checkText("name", &p.Name, 1, 100); err != nil {
		return p, err
	}
	return p, a.transact(r.Context(), func(tx *sql.Tx) error {
		added, err := changed(tx.ExecContext(r.Context(),
			`INSERT INTO projects (key, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.Key, p.Name))
		if err != nil {
			return err
		}
		if !added {
			return refuse(http.StatusConflict, "there is already a project %s", p.Key)
		}
		return record(r.Context(), tx, 0, "created the project "+p.Key)
	})
}

// Count is how many issues share a value.
type Count struct {
	Name   string `json:"name"`
	Issues int    `json:"issues"`
}

func (c *Count) columns() []any { return []any{&c.Name, &c.Issues} }

func (a *App) listLabels(r *http.Request) ([]Count, error) {
	return queryAll(r.Context(), a.db, (*Count).columns,
		`SELECT name, COUNT(*) FROM labels GROUP BY name ORDER BY 2 DESC, 1`)
}

// Stats counts a project's issues.
type Stats struct {
	ByStatus   []Count `json:"by_status"`
	ByPriority []Count `json:"unfinished_by_priority"`
	ByAssignee []Count `json:"unfinished_by_assignee" doc:"The name is \"none\" for issues that nobody has."`
}

func (a *App) getStats(r *http.Request) (Stats, error) {
	key, err := a.projectKey(r.Context(), r.PathValue("project"))
	count := func(column, condition string) (counts []Count) {
		if err == nil {
			counts, err = queryAll(r.Context(), a.db, (*Count).columns,
				`SELECT `+column+`, COUNT(*) FROM issues WHERE project = $1 AND `+condition+
					` GROUP BY 1 ORDER BY 2 DESC, 1`, key)
		}
		return counts
	}
	stats := Stats{
		ByStatus:   count(`status`, `TRUE`),
		ByPriority: count(`priority`, `status <> 'closed'`),
		ByAssignee: count(`COALESCE(NULLIF(assignee, ''), 'none')`, `status <> 'closed'`),
	}
	return stats, err
}
