package redisstore_test

import (
	"context"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/redisstore"
)

func Example() {
	store, secrets := memstore.New(), os.Getenv("SECRETS")
	directory := caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		return caller.Account{Active: user == "user-1"}, nil
	})
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}

	shared, err := redisstore.New(redis.NewClient(options), redisstore.Config{})
	if err != nil {
		log.Fatal(err)
	}
	keys, err := apikey.New(apikey.Config{Store: store, Secrets: secrets, Directory: directory, Cache: shared})
	if err != nil {
		log.Fatal(err)
	}
	// Give shared to mcpapi and oauthas as their Limiter too.
	defer shared.Close()
	defer keys.Close()
}
