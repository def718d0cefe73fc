//go:build linux

package replicas

import (
	"bufio"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// The tool takes its next step only when the client has heard of the last one.
// If anything on the way held progress back, the call would time out. It also
// outlasts Limits.Timeout, which its own time-out replaces.
func TestProgressPassesThroughNginxAsItHappens(t *testing.T) {
	if testing.Short() {
		t.Skip("a call becomes a stream only after 5 s")
	}
	program := daemon.Find(t, "nginx", "/usr/sbin/nginx")
	clients := map[string]func(t *testing.T, proxy nginx, job string, hear func(string)) error{
		"Go": exportWithGo, "v1": exportWithNode, "v2": exportWithNode,
	}
	if _, err := os.Stat("../node_modules/@modelcontextprotocol/client"); err != nil {
		daemon.Missing(t, "the TypeScript SDK (npm ci --prefix internal/e2e)")
	}
	daemon.Find(t, "node")

	var heard sync.Map // of a job's name followed by a message
	catalog := toolcatalog.New()
	type input struct {
		Job string `json:"job"`
	}
	toolcatalog.AddFunc(catalog.Toolset("jobs"), func(ctx context.Context, in input) (string, error) {
		for step := 1; step <= 2; step++ {
			message := fmt.Sprint("step ", step)
			toolcatalog.Progress(ctx, float64(step), 3, message)
			for arrived := false; !arrived; _, arrived = heard.Load(in.Job + message) {
				if ctx.Err() != nil {
					return "", ctx.Err()
				}
				time.Sleep(10 * time.Millisecond)
			}
		}
		return "exported", nil
	}, toolcatalog.Tool{Name: "export", Description: "Exports.", Timeout: 45 * time.Second})

	replica := httptest.NewUnstartedServer(nil)
	server, err := mcpapi.New(mcpapi.Config{
		Name: "jobs", PublicURL: "https://127.0.0.1", Catalog: catalog, NoAuth: true,
		Limits: mcpapi.Limits{Timeout: time.Second},
	})
	check(t, err)
	replica.Config.Handler, replica.Config.WriteTimeout = server, 2*time.Second
	replica.Start()
	t.Cleanup(replica.Close)
	address := replica.Listener.Addr().String()
	proxy := startNginx(t, program, address, address)

	var wg sync.WaitGroup
	for job, export := range clients {
		wg.Go(func() {
			var mu sync.Mutex
			var all []string
			err := export(t, proxy, job, func(message string) {
				mu.Lock()
				defer mu.Unlock()
				all = append(all, message)
				heard.Store(job+message, true)
			})
			if _, done := heard.Load(job + "exported"); err != nil || !done {
				t.Errorf("%s heard %q: %v", job, all, err)
			}
		})
	}
	wg.Wait()
}

// exportWithGo gives hear each progress message, and then the result.
func exportWithGo(t *testing.T, proxy nginx, job string, hear func(string)) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "progress", Version: "0"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			hear(r.Params.Message)
		},
	})
	transport := &mcp.StreamableClientTransport{Endpoint: "https://" + proxy.address + "/mcp",
		HTTPClient: proxy.client("127.0.0.1").HTTP}
	session, err := client.Connect(t.Context(), transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	call := &mcp.CallToolParams{Name: "export", Arguments: map[string]string{"job": job}}
	call.SetProgressToken(job)
	result, err := session.CallTool(t.Context(), call)
	if err != nil {
		return err
	}
	hear(result.Content[0].(*mcp.TextContent).Text)
	return nil
}

// exportWithNode does the same with the TypeScript SDK whose version is the job's name.
func exportWithNode(t *testing.T, proxy nginx, job string, hear func(string)) error {
	cmd := exec.CommandContext(t.Context(), "node", "progress.mjs", job, "https://"+proxy.address+"/mcp", job)
	cmd.Env, cmd.Stderr = append(os.Environ(), "NODE_EXTRA_CA_CERTS="+proxy.chain), t.Output()
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		hear(lines.Text())
	}
	return cmd.Wait()
}
