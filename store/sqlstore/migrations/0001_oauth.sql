-- Times are Unix milliseconds. The columns client and retired hold JSON.

CREATE TABLE IF NOT EXISTS portico_oauth_requests (
    id           TEXT   NOT NULL PRIMARY KEY,
    tenant       TEXT   NOT NULL,
    user_id      TEXT   NOT NULL,
    client       TEXT   NOT NULL,
    resource     TEXT   NOT NULL,
    access       TEXT   NOT NULL,
    redirect_uri TEXT   NOT NULL,
    state        TEXT   NOT NULL,
    challenge    TEXT   NOT NULL,
    browser      TEXT   NOT NULL,
    expires_at   BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS portico_oauth_requests_expiry ON portico_oauth_requests (expires_at);

CREATE TABLE IF NOT EXISTS portico_oauth_codes (
    id           TEXT    NOT NULL PRIMARY KEY,
    tenant       TEXT    NOT NULL,
    user_id      TEXT    NOT NULL,
    client       TEXT    NOT NULL,
    resource     TEXT    NOT NULL,
    access       TEXT    NOT NULL,
    redirect_uri TEXT    NOT NULL,
    challenge    TEXT    NOT NULL,
    session_id   TEXT    NOT NULL,
    spent        BOOLEAN NOT NULL,
    expires_at   BIGINT  NOT NULL
);
CREATE INDEX IF NOT EXISTS portico_oauth_codes_user ON portico_oauth_codes (tenant, user_id);
CREATE INDEX IF NOT EXISTS portico_oauth_codes_expiry ON portico_oauth_codes (expires_at);

CREATE TABLE IF NOT EXISTS portico_oauth_sessions (
    id             TEXT   NOT NULL PRIMARY KEY,
    tenant         TEXT   NOT NULL,
    user_id        TEXT   NOT NULL,
    client         TEXT   NOT NULL,
    resource       TEXT   NOT NULL,
    access         TEXT   NOT NULL,
    salt           TEXT   NOT NULL,
    created_at     BIGINT NOT NULL,
    generation     BIGINT NOT NULL,
    secret_version BIGINT NOT NULL,
    retired        TEXT   NOT NULL,
    refreshed_at   BIGINT NOT NULL,
    expires_at     BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS portico_oauth_sessions_user ON portico_oauth_sessions (tenant, user_id);
CREATE INDEX IF NOT EXISTS portico_oauth_sessions_expiry ON portico_oauth_sessions (expires_at);

CREATE TABLE IF NOT EXISTS portico_oauth_assertions (
    id         TEXT   NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS portico_oauth_assertions_expiry ON portico_oauth_assertions (expires_at);
