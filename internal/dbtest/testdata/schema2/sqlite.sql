-- Dumped from a database that release 0.1.0 wrote, with the credentials in sqlite.json. Never edit either file.
BEGIN TRANSACTION;
CREATE TABLE portico_api_keys (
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
INSERT INTO "portico_api_keys" VALUES('QBSCNYNFERAYUGF3MGHF5TEXPB','23828b765a1b8cb39a37491952adff1013f625e3080b21af48f79fa6d3bc5690','CI','ptk_...1CKs','','user-1','user-1','["read"]',0,1,1799065308000,0,0,0);
CREATE TABLE portico_migrations (version BIGINT NOT NULL PRIMARY KEY);
INSERT INTO "portico_migrations" VALUES(1);
INSERT INTO "portico_migrations" VALUES(2);
CREATE TABLE portico_oauth_assertions (
    id         TEXT   NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
INSERT INTO "portico_oauth_assertions" VALUES('2dMcYjVrhTiYUns0OEtdpYqOvO8e6-jVcQMNaSvoT0k',1799065428000);
CREATE TABLE portico_oauth_codes (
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
INSERT INTO "portico_oauth_codes" VALUES('TmXNPXEwyDIxu0uDQerJaJX-oT1XgbM8UzF264ukQWs','','user-1','{"id":"cli","kind":"preregistered","public":true}','https://api.example.com/mcp','write','http://127.0.0.1:5000/callback','E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM','r3QYQdxZPYCz2obal7tHxFFWNGl0bHOg',0,1799065368570);
INSERT INTO "portico_oauth_codes" VALUES('A5WIDcIyLCOgMyS7WxL5VL08w0CB43nv97B-95Le-6c','','user-1','{"id":"cli","kind":"preregistered","public":true}','https://api.example.com/mcp','write','http://127.0.0.1:5000/callback','E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM','dTGMAEXlvJ0E6Jb923Dm9pQGmQfV6qBW',1,1799065368574);
INSERT INTO "portico_oauth_codes" VALUES('rckGvKit91_6HQ8fGTu_PaXk85H3CsuQPkYpwhyuqgs','','user-1','{"id":"https://app.example.org/client.json","kind":"document","name":"Example App","host":"app.example.org","jwks":{"keys":[{"kty":"OKP","kid":"k1","crv":"Ed25519","x":"I7xUkSwebpLEqGglyGfif_3FVb_71CRPF6Jqv__ull0"}]}}','https://api.example.com/mcp','write','https://app.example.org/callback','E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM','rG8-FVvcEa2PFKua_JXFDVYeNALookfU',1,1799065368580);
CREATE TABLE portico_oauth_requests (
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
CREATE TABLE portico_oauth_sessions (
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
INSERT INTO "portico_oauth_sessions" VALUES('dTGMAEXlvJ0E6Jb923Dm9pQGmQfV6qBW','','user-1','{"id":"cli","kind":"preregistered","public":true}','https://api.example.com/mcp','write','ne-SgyFUJDq0MXjSTByOuF2Gz3F7H0o1',1799065308575,1,1,'["2027-01-04T12:21:48.577453961Z"]',1799065308577,4952665308575);
INSERT INTO "portico_oauth_sessions" VALUES('rG8-FVvcEa2PFKua_JXFDVYeNALookfU','','user-1','{"id":"https://app.example.org/client.json","kind":"document","name":"Example App","host":"app.example.org","jwks":{"keys":[{"kty":"OKP","kid":"k1","crv":"Ed25519","x":"I7xUkSwebpLEqGglyGfif_3FVb_71CRPF6Jqv__ull0"}]}}','https://api.example.com/mcp','write','7Ypdxym06_eszyAJIXsjJZNzVw2G0g3N',1799065308582,0,1,'null',1799065308582,4952665308582);
CREATE INDEX portico_oauth_requests_expiry ON portico_oauth_requests (expires_at);
CREATE INDEX portico_oauth_codes_user ON portico_oauth_codes (tenant, user_id);
CREATE INDEX portico_oauth_codes_expiry ON portico_oauth_codes (expires_at);
CREATE INDEX portico_oauth_sessions_user ON portico_oauth_sessions (tenant, user_id);
CREATE INDEX portico_oauth_sessions_expiry ON portico_oauth_sessions (expires_at);
CREATE INDEX portico_oauth_assertions_expiry ON portico_oauth_assertions (expires_at);
CREATE INDEX portico_api_keys_owner ON portico_api_keys (tenant, owner_id);
COMMIT;
