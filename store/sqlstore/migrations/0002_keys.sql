-- API keys. Times are Unix milliseconds, and 0 is never. No column holds a key.
CREATE TABLE IF NOT EXISTS portico_api_keys (
    id             TEXT    NOT NULL PRIMARY KEY,
    hash           TEXT    NOT NULL,
    name           TEXT    NOT NULL,
    masked         TEXT    NOT NULL,
    tenant         TEXT    NOT NULL,
    owner_id       TEXT    NOT NULL, -- empty for a service key
    created_by     TEXT    NOT NULL,
    permissions    TEXT    NOT NULL, -- a JSON array
    read_only      BOOLEAN NOT NULL,
    secret_version BIGINT  NOT NULL,
    created_at     BIGINT  NOT NULL,
    expires_at     BIGINT  NOT NULL,
    revoked_at     BIGINT  NOT NULL,
    last_used_at   BIGINT  NOT NULL
);

CREATE INDEX IF NOT EXISTS portico_api_keys_owner ON portico_api_keys (tenant, owner_id);
