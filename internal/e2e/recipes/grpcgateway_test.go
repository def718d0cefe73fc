package recipes

import (
	"context"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/portico/portico"
	"github.com/portico/portico/internal/e2e/recipes/notespb"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

var apiKey = []byte("the key that signs the API's own tokens")

type userKey struct{}

// checkToken is the service's own interceptor, which knows nothing of Portico.
func checkToken(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	token := strings.TrimPrefix(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ""), "Bearer ")
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return apiKey, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience("notes"))
	if err != nil {
		return nil, status.Error(codes.Unauthenticated, "bad token")
	}
	return next(context.WithValue(ctx, userKey{}, claims.Subject), request)
}

type grpcNotes struct {
	notespb.UnimplementedNotesServer
	shelf
}

func (s *grpcNotes) AddNote(ctx context.Context, r *notespb.Note) (*notespb.Note, error) {
	n := s.add(ctx.Value(userKey{}).(string), r.GetText())
	return &notespb.Note{Id: 1, Text: n.Text, Owner: n.Owner}, nil
}

func (s *grpcNotes) GetNote(ctx context.Context, r *notespb.GetNoteRequest) (*notespb.Note, error) {
	n, ok := s.get(ctx.Value(userKey{}).(string), strconv.FormatInt(r.GetId(), 10))
	if !ok {
		return nil, status.Error(codes.NotFound, "no such note")
	}
	return &notespb.Note{Id: 1, Text: n.Text, Owner: n.Owner}, nil
}

func dialNotes(t *testing.T) *grpc.ClientConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer(grpc.UnaryInterceptor(checkToken))
	notespb.RegisterNotesServer(server, new(grpcNotes))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestGRPCGateway(t *testing.T) {
	config, conn, ctx := settings(), dialNotes(t), t.Context()

	gateway := runtime.NewServeMux()
	err := notespb.RegisterNotesHandler(ctx, gateway, conn)
	check(t, err)

	cat := toolcatalog.New()
	_, err = openapi.Add(cat, notespb.Swagger, openapi.Config{IDs: []string{"AddNote", "GetNote"}})
	check(t, err)

	config.Catalog, config.API = cat, gateway
	config.Endpoint.Delegate, err = oauthas.NewDelegate(oauthas.DelegateConfig{
		Method: jwt.SigningMethodHS256, Key: apiKey, Audience: "notes",
	})
	check(t, err)
	srv, err := portico.New(config)
	check(t, err)
	defer srv.Close()

	mcptest.Lint(t, srv)
	contains(t, useNotes(t, srv, "AddNote", "GetNote").CallError("GetNote", `{"id":2}`), "no such note")
}
