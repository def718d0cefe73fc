package portico

import (
	"github.com/portico/portico/approval"
	"github.com/portico/portico/mcpapi"
)

// addApproval lets tools ask for a confirmation, on any host that has a store.
func (s *Server) addApproval(c Config, faults *faults) mcpapi.Confirmer {
	if c.Store == nil {
		return nil
	}
	desk, err := approval.New(c.forApproval(faults))
	if err != nil {
		faults.addPart(err)
		return standInDesk{}
	}
	if desk.HasPage() {
		s.paths = append(s.paths, ownPath{c.approvalPath(), "set Approval.Path to a path that is free"})
	}
	s.layers = append(s.layers, desk.Wrap)
	return desk
}

// standInDesk replaces a desk that has faults, so that tools are not also reported as lacking one.
type standInDesk struct{ mcpapi.Confirmer }

func (standInDesk) HasPage() bool { return true }

func (c Config) forApproval(f *faults) approval.Config {
	part := c.Approval
	share(f, "Approval.Name", &part.Name, c.Name)
	share(f, "Approval.PublicURL", &part.PublicURL, c.PublicURL)
	share(f, "Approval.Store", &part.Store, approval.Store(c.Store))
	share(f, "Approval.Secrets", &part.Secrets, c.Secrets)
	share(f, "Approval.Directory", &part.Directory, c.Directory)
	share(f, "Approval.SignedIn", &part.SignedIn, c.SignedIn)
	share(f, "Approval.LoginURL", &part.LoginURL, c.LoginURL)
	share(f, "Approval.SwitchAccountURL", &part.SwitchAccountURL, c.SwitchAccountURL)
	share(f, "Approval.Words", &part.Words, c.Words)
	share(f, "Approval.ErrorTemplate", &part.ErrorTemplate, c.ErrorTemplate)
	share(f, "Approval.Tenants", &part.Tenants, c.Tenants)
	share(f, "Approval.TenantFromLogin", &part.TenantFromLogin, c.TenantFromLogin)
	share(f, "Approval.Gate", &part.Gate, c.Gate)
	share(f, "Approval.Logger", &part.Logger, c.Logger)
	part.Path = c.approvalPath()
	return part
}
