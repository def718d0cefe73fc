package account

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/oauthas"
)

// Overview lists the sessions and keys that can act for a user. It is the JSON API's answer, and
// part of a [Page].
type Overview struct {
	// UserName names who is signed in.
	UserName string `json:"user_name"`
	// HasOAuth and HasKeys say which of Config.OAuth and Config.Keys are set.
	HasOAuth bool `json:"has_oauth"`
	HasKeys  bool `json:"has_keys"`
	// Sessions are the connected apps, newest first.
	Sessions []oauthas.SessionInfo `json:"sessions"`
	// Keys are the user's keys, newest first, including those that no longer work.
	Keys []apikey.Key `json:"keys"`
	// Permissions are those to which the user can limit a key.
	Permissions []string `json:"permissions"`
	// Endpoint is the MCP endpoint's URL.
	Endpoint string `json:"endpoint"`
	// Setups are the settings with which clients connect. They use OAuth if the host has it.
	// Otherwise they have YOUR_KEY in place of a key. On the page that shows a new key, they
	// contain that key.
	Setups []Setup `json:"setups"`
}

func (s *Server) overview(ctx context.Context, at site.Site, user caller.Identity) (Overview, error) {
	account, err := s.activeAccount(ctx, user)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{
		UserName: cmp.Or(account.Name, user.User), HasOAuth: s.config.OAuth != nil, HasKeys: s.config.Keys != nil,
		Sessions: []oauthas.SessionInfo{}, Keys: []apikey.Key{}, Permissions: s.offered(account),
		Endpoint: s.endpoint(at), Setups: s.setups(at, ""),
	}
	if o.HasOAuth {
		if o.Sessions, err = s.config.OAuth.Sessions(ctx, user.Tenant, user.User); err != nil {
			return Overview{}, err
		}
	}
	if o.HasKeys {
		o.Keys, err = s.config.Keys.List(caller.NewContext(ctx, user))
	}
	return o, err
}

func (s *Server) activeAccount(ctx context.Context, user caller.Identity) (caller.Account, error) {
	account, err := s.config.Directory.Lookup(ctx, user.Tenant, user.User)
	if err != nil {
		return account, fmt.Errorf("looking up a user: %w", err)
	}
	if !account.Active {
		return account, page.ErrInactive
	}
	return account, nil
}

// offered returns the permissions to which the account's user can limit a key.
func (s *Server) offered(account caller.Account) []string {
	all, holder := s.config.Permissions, caller.Identity{Permissions: account.Permissions}
	if len(all) == 0 {
		all = account.Permissions
	}
	offered := []string{}
	for _, p := range slices.Compact(slices.Sorted(slices.Values(all))) {
		if p != caller.All && holder.Can(p) {
			offered = append(offered, p)
		}
	}
	return offered
}

func (s *Server) endpoint(at site.Site) string {
	if s.config.OAuth != nil {
		return s.config.OAuth.Issuer(at.URL).Resource
	}
	return at.URL + cmp.Or(s.config.MCPPath, "/mcp")
}
