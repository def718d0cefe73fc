package mcpapi

// Plain makes s send every value through the SDK's encoder.
func Plain(s *Server) { s.plain = true }
