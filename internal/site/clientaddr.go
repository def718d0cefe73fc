package site

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/portico/portico/internal/startup"
)

// Proxies holds the networks whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and CIDR ranges.
func ParseProxies(entries []string) (Proxies, error) {
	var proxies Proxies
	var faults startup.Faults
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(entry))
		if addr := parseAddr(entry); addr.IsValid() {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			faults.Addf("TrustedProxies: %q is not an address or a range: write it like 10.0.0.0/8", entry)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, faults.Err()
}

// Caller is where a request came from.
type Caller struct {
	// Addr is the nearest hop that is not a trusted proxy. If every hop is trusted, it is the
	// farthest one.
	Addr netip.Addr
	// Forwarded says that Addr sent a forwarding header, which was ignored because Addr is not
	// trusted.
	Forwarded bool
}

// Of returns r's caller.
func (p Proxies) Of(r *http.Request) Caller {
	addr := parseAddr(r.RemoteAddr)
	if !addr.IsValid() { // a Unix socket
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	chain := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if !p.trust(addr) {
		return Caller{addr, chain != "" || r.Header.Get("Forwarded") != "" || r.Header.Get("X-Real-Ip") != ""}
	}
	// Each proxy appends its peer, so only the right end is beyond the caller's control.
	for p.trust(addr) {
		comma := strings.LastIndexByte(chain, ',')
		hop := parseAddr(chain[comma+1:])
		if !hop.IsValid() {
			break
		}
		addr, chain = hop, chain[:max(comma, 0)]
	}
	return Caller{Addr: addr}
}

// Bucket names the caller's rate limit: its address, or for IPv6 its /64, since
// one subscriber has a whole /64.
func (c Caller) Bucket() string {
	if c.Addr.Is4() {
		return c.Addr.String()
	}
	return netip.PrefixFrom(c.Addr, 64).Masked().String()
}

func (p Proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

func parseAddr(s string) netip.Addr {
	s = strings.TrimSpace(s)
	addr, err := netip.ParseAddr(s)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(s) // the zero address stands for anything else
		addr = withPort.Addr()
	}
	return addr.WithZone("").Unmap()
}
