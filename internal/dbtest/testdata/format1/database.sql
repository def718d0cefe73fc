-- A database at schema version 1, with the sessions of tokens.json. Never edit either file.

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

CREATE TABLE portico_migrations (version BIGINT NOT NULL PRIMARY KEY);
INSERT INTO portico_migrations VALUES (1);

INSERT INTO portico_oauth_sessions VALUES ('0-PzQqsSEz5aiz1SB5TryfC4XugcMJGv', '', 'user-1', '{"id":"https://app.example.org/client.json","kind":"document","name":"Example App","host":"app.example.org","public":true}', 'https://api.example.com/mcp', 'write', 'lIy3FZO1qvpC9_ghDQUVJhDZa6ilWdEi', 1798910402050, 1, 1, '["2027-01-02T17:20:02.078374405Z"]', 1798910402078, 4952510402050);
INSERT INTO portico_oauth_sessions VALUES ('HDuD_BwneX-eH33rd-yqi9d95zRz30Sq', '', 'user-1', '{"id":"reg_eyJuIjoiRWRpdG9yIiwiciI6WyJodHRwczovL2FwcC5leGFtcGxlLm9yZy9jYWxsYmFjayJdLCJpIjoiN2J5SGd6Q1VwcjZiWUJDcyJ9","kind":"registered","name":"Editor","public":true}', 'https://api.example.com/mcp', 'read_only', 'wVJBGuFHOCEXAsIBQMdegQHhRWBxF6FH', 1798910402143, 0, 1, 'null', 1798910402143, 4952510402143);
INSERT INTO portico_oauth_sessions VALUES ('_aZXUWbHVISXbtViHYftB1gOLVQ6lU8Y', 'acme', 'user-1', '{"id":"cli","kind":"preregistered","public":true}', 'https://api.example.com/mcp', 'read', 'xTitH0nNM08XvO7VzRWWpCv9Djr0zYJW', 1798910402214, 0, 2, 'null', 1798910402214, 4952510402214);
INSERT INTO portico_oauth_sessions VALUES ('zlZkSlsHXLNP3bgnMsbHqNBLXPtHQsys', '', 'user-1', '{"id":"https://app.example.org/signing.json","kind":"document","host":"app.example.org","jwks_uri":"https://app.example.org/jwks.json"}', 'https://api.example.com/mcp', 'write', 'MRpuS2GKD2m1w-79c9uwkxrup3jb-3jZ', 1798910402368, 0, 1, 'null', 1798910402368, 4952510402368);
