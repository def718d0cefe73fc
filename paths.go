package portico

import (
	"cmp"
	"strings"
)

func (c Config) endpointPath() string { return strings.TrimSuffix(cmp.Or(c.Path, "/mcp"), "/") }
func (c Config) accountPath() string  { return cmp.Or(c.Account.Path, c.endpointPath()+"/account") }
func (c Config) approvalPath() string { return cmp.Or(c.Approval.Path, c.endpointPath()+"/approve") }

// checkPaths reports two settings that name the same path, since one would hide the other.
func (c Config) checkPaths(faults *faults) {
	login, _, _ := strings.Cut(c.LoginURL, "?")
	taken := map[string]string{}
	for _, p := range []struct{ setting, path string }{
		{"Path", c.endpointPath()}, {"LoginURL", login},
		{"Account.Path", c.accountPath()}, {"Approval.Path", c.approvalPath()},
	} {
		path := strings.TrimSuffix(p.path, "/")
		first, twice := taken[path]
		faults.AddIf(twice && path != "", "%s and %s are both %s: give each its own path", p.setting, first, path)
		taken[path] = p.setting
	}
}
