package site

// IsPlainPath reports whether a setting is a path like /mcp, which every proxy, browser and client writes alike.
func IsPlainPath(path string) bool { return path != "" && plainPath.MatchString(path) }
