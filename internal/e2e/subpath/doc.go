// Package subpath tests a host that is deployed under a path, behind nginx.
package subpath
