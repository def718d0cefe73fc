package app

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/portico/portico/caller"
)

// The permissions.
const (
	readIssues    = "issues:read"
	writeIssues   = "issues:write"
	deleteIssues  = "issues:delete"
	writeProjects = "projects:write"
	readActivity  = "activity:read"
)

var roles = map[string][]string{
	"admin":     {readIssues, writeIssues, readActivity, deleteIssues, writeProjects},
	"developer": {readIssues, writeIssues, readActivity},
	"viewer":    {readIssues},
}

// account is the tracker's [caller.Directory]. It is asked on every request, so
// a change of role applies to the user's keys and apps at once.
func (a *App) account(ctx context.Context, _, user string) (caller.Account, error) {
	var role string
	err := a.db.QueryRowContext(ctx, `SELECT role FROM users WHERE name = $1 AND active`, user).Scan(&role)
	if errors.Is(err, sql.ErrNoRows) {
		return caller.Account{}, nil
	}
	return caller.Account{Active: err == nil, Permissions: roles[role]}, err
}

// User is an account.
type User struct {
	Name string `json:"name"`
	Role string `json:"role" enum:"admin,developer,viewer"`
}

func (a *App) listUsers(r *http.Request) ([]User, error) {
	return queryAll(r.Context(), a.db, func(u *User) []any { return []any{&u.Name, &u.Role} },
		`SELECT name, role FROM users WHERE active ORDER BY name`)
}

// who returns the caller, or the zero Identity.
func who(ctx context.Context) caller.Identity {
	id, _ := caller.FromContext(ctx)
	return id
}

// userNamed reads "me" as the caller's name.
func userNamed(ctx context.Context, name string) string {
	if name == "me" {
		return who(ctx).User
	}
	return name
}
