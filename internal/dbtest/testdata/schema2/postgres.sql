-- Dumped from a database that release 0.1.0 wrote, with the credentials in postgres.json. Never edit either file.
-- pg_dump's comments, settings and schema name are left out.
CREATE TABLE portico_api_keys (
    id text NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    masked text NOT NULL,
    tenant text NOT NULL,
    owner_id text NOT NULL,
    created_by text NOT NULL,
    permissions text NOT NULL,
    read_only boolean NOT NULL,
    secret_version bigint NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    revoked_at bigint NOT NULL,
    last_used_at bigint NOT NULL
);
CREATE TABLE portico_migrations (
    version bigint NOT NULL
);
CREATE TABLE portico_oauth_assertions (
    id text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE portico_oauth_codes (
    id text NOT NULL,
    tenant text NOT NULL,
    user_id text NOT NULL,
    client text NOT NULL,
    resource text NOT NULL,
    access text NOT NULL,
    redirect_uri text NOT NULL,
    challenge text NOT NULL,
    session_id text NOT NULL,
    spent boolean NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE portico_oauth_requests (
    id text NOT NULL,
    tenant text NOT NULL,
    user_id text NOT NULL,
    client text NOT NULL,
    resource text NOT NULL,
    access text NOT NULL,
    redirect_uri text NOT NULL,
    state text NOT NULL,
    challenge text NOT NULL,
    browser text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE portico_oauth_sessions (
    id text NOT NULL,
    tenant text NOT NULL,
    user_id text NOT NULL,
    client text NOT NULL,
    resource text NOT NULL,
    access text NOT NULL,
    salt text NOT NULL,
    created_at bigint NOT NULL,
    generation bigint NOT NULL,
    secret_version bigint NOT NULL,
    retired text NOT NULL,
    refreshed_at bigint NOT NULL,
    expires_at bigint NOT NULL
);
INSERT INTO portico_api_keys VALUES ('Y6HF7SDAJAM5LIZV6V3GQTKTW6', '5347a0b528f6255db1e515b77d5b18cf0665d54dfe1a498e660deafe59c6cc38', 'CI', 'ptk_...KcWw', '', 'user-1', 'user-1', '["read"]', false, 1, 1799065308000, 0, 0, 0);
INSERT INTO portico_migrations VALUES (1);
INSERT INTO portico_migrations VALUES (2);
INSERT INTO portico_oauth_assertions VALUES ('jT7n2bPEf3EN57kgjbD4WPZ0t_zrxyBWpZ0uM_CMU-I', 1799065428000);
INSERT INTO portico_oauth_codes VALUES ('l245ghRsIawuRCFYXzvRuvDmZL2Wghh_OQgV6FtldTY', '', 'user-1', '{"id":"cli","kind":"preregistered","public":true}', 'https://api.example.com/mcp', 'write', 'http://127.0.0.1:5000/callback', 'E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM', 'l590B0z2sQMPjQhYdO6gE138YkZmEk6Y', false, 1799065368790);
INSERT INTO portico_oauth_codes VALUES ('fcIPopbz1e7OuVL4JUOio7-PHiALgv8IDKaRk23-FFM', '', 'user-1', '{"id":"cli","kind":"preregistered","public":true}', 'https://api.example.com/mcp', 'write', 'http://127.0.0.1:5000/callback', 'E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM', 'S1r5i9fLca_iVUriq5DyInwgbRW8j_Xf', true, 1799065368791);
INSERT INTO portico_oauth_codes VALUES ('cgQ8nmlGW5zm0XMrEbpocQ0iJVj_XhHQ3ZgXIJsESUM', '', 'user-1', '{"id":"https://app.example.org/client.json","kind":"document","name":"Example App","host":"app.example.org","jwks":{"keys":[{"kty":"OKP","kid":"k1","crv":"Ed25519","x":"I7xUkSwebpLEqGglyGfif_3FVb_71CRPF6Jqv__ull0"}]}}', 'https://api.example.com/mcp', 'write', 'https://app.example.org/callback', 'E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM', '3yplXIN21k3JDELtpp0xceUiSl5B2YDa', true, 1799065368794);
INSERT INTO portico_oauth_sessions VALUES ('S1r5i9fLca_iVUriq5DyInwgbRW8j_Xf', '', 'user-1', '{"id":"cli","kind":"preregistered","public":true}', 'https://api.example.com/mcp', 'write', 'ledgJrxhbqRmXyrxEGrriWRQ0k4rKC5U', 1799065308792, 1, 1, '["2027-01-04T12:21:48.793632706Z"]', 1799065308793, 4952665308792);
INSERT INTO portico_oauth_sessions VALUES ('3yplXIN21k3JDELtpp0xceUiSl5B2YDa', '', 'user-1', '{"id":"https://app.example.org/client.json","kind":"document","name":"Example App","host":"app.example.org","jwks":{"keys":[{"kty":"OKP","kid":"k1","crv":"Ed25519","x":"I7xUkSwebpLEqGglyGfif_3FVb_71CRPF6Jqv__ull0"}]}}', 'https://api.example.com/mcp', 'write', 'vZ-m65fqHslwdzMz5No7PTMgp6Aagisg', 1799065308794, 0, 1, 'null', 1799065308794, 4952665308794);
ALTER TABLE ONLY portico_api_keys
    ADD CONSTRAINT portico_api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY portico_migrations
    ADD CONSTRAINT portico_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY portico_oauth_assertions
    ADD CONSTRAINT portico_oauth_assertions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY portico_oauth_codes
    ADD CONSTRAINT portico_oauth_codes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY portico_oauth_requests
    ADD CONSTRAINT portico_oauth_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY portico_oauth_sessions
    ADD CONSTRAINT portico_oauth_sessions_pkey PRIMARY KEY (id);
CREATE INDEX portico_api_keys_owner ON portico_api_keys USING btree (tenant, owner_id);
CREATE INDEX portico_oauth_assertions_expiry ON portico_oauth_assertions USING btree (expires_at);
CREATE INDEX portico_oauth_codes_expiry ON portico_oauth_codes USING btree (expires_at);
CREATE INDEX portico_oauth_codes_user ON portico_oauth_codes USING btree (tenant, user_id);
CREATE INDEX portico_oauth_requests_expiry ON portico_oauth_requests USING btree (expires_at);
CREATE INDEX portico_oauth_sessions_expiry ON portico_oauth_sessions USING btree (expires_at);
CREATE INDEX portico_oauth_sessions_user ON portico_oauth_sessions USING btree (tenant, user_id);
