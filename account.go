package portico

import (
	"context"
	"reflect"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
)

// addAccount mounts the page for connected apps and keys, if the host has a login, and OAuth or
// Keys.
func (s *Server) addAccount(c Config, faults *faults) {
	asked := !reflect.ValueOf(c.Account).IsZero()
	hasParts := c.OAuth != nil || c.Keys != nil
	if asked && c.NoAccount {
		faults.Addf("both Account and NoAccount are set: keep one")
	}
	if c.NoAccount || (!asked && (!hasParts || c.SignedIn == nil || c.LoginURL == "")) {
		return
	}
	s.paths = append(s.paths, ownPath{c.accountPath(), "set Account.Path to a path that is free, or set NoAccount"})
	part := c.forAccount(s, faults)
	if hasParts && s.oauth == nil && s.keys == nil { // they have faults, which are not the page's
		part.Keys = new(apikey.Manager)
	}
	page, err := account.New(part)
	if err != nil {
		faults.addPart(err)
		return
	}
	s.layers = append(s.layers, page.Wrap)
}

func (c Config) forAccount(s *Server, f *faults) account.Config {
	part := c.Account
	share(f, "Account.OAuth", &part.OAuth, s.oauth)
	share(f, "Account.Keys", &part.Keys, s.keys)
	share(f, "Account.Name", &part.Name, c.Name)
	share(f, "Account.PublicURL", &part.PublicURL, c.PublicURL)
	share(f, "Account.Directory", &part.Directory, c.Directory)
	share(f, "Account.SignedIn", &part.SignedIn, c.SignedIn)
	share(f, "Account.LoginURL", &part.LoginURL, c.LoginURL)
	share(f, "Account.SwitchAccountURL", &part.SwitchAccountURL, c.SwitchAccountURL)
	share(f, "Account.Words", &part.Words, c.Words)
	share(f, "Account.ErrorTemplate", &part.ErrorTemplate, c.ErrorTemplate)
	share(f, "Account.Tenants", &part.Tenants, c.Tenants)
	share(f, "Account.TenantFromLogin", &part.TenantFromLogin, c.TenantFromLogin)
	shareAs(f, "Account.MCPPath", &part.MCPPath, "Path", c.Path)
	share(f, "Account.Gate", &part.Gate, c.Gate)
	share(f, "Account.Logger", &part.Logger, c.Logger)
	part.Path = c.accountPath()
	return part
}

// RevokeAll ends all of a user's sessions and keys. Call it when a password
// changes or an account is recovered: see [account.RevokeAll].
func (s *Server) RevokeAll(ctx context.Context, tenant, user string) error {
	return account.RevokeAll(ctx, s.oauth, s.keys, tenant, user)
}
