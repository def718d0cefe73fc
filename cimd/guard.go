package cimd

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")

	// The IANA special-purpose registries, multicast, and Azure's platform
	// address. netip's IsPrivate and IsGlobalUnicast miss most of these.
	notPublic = prefixes(`
		0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
		192.0.0.0/24 192.0.2.0/24 192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.168.0.0/16
		192.175.48.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
		2001::/23 2001:db8::/32 2002::/16 2620:4f:8000::/48 3fff::/20`)

	errNotPublic = errors.New("the address is not public")
)

func prefixes(list string) []netip.Prefix {
	var parsed []netip.Prefix
	for p := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParsePrefix(p))
	}
	return parsed
}

func isPublic(addr netip.Addr) bool {
	addr = addr.WithZone("").Unmap()
	if nat64.Contains(addr) { // how an IPv6-only machine reaches IPv4
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if !addr.Is4() && !globalIPv6.Contains(addr) {
		return false
	}
	return !slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// guard runs between resolving a name and connecting, on each address that is
// tried, so that DNS cannot give one answer to a check and another to the dial.
func guard(_, address string, _ syscall.RawConn) error {
	if ap, err := netip.ParseAddrPort(address); err != nil || !isPublic(ap.Addr()) {
		return errNotPublic
	}
	return nil
}

// guardedTransport has no proxy, which would dial on our behalf, and keeps no
// connection, so that a Resolver needs no Close.
func guardedTransport() *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Control: guard, Timeout: fetchTimeout}).DialContext,
		TLSHandshakeTimeout:    fetchTimeout,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}
