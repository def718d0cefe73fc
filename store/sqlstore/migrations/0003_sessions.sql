-- Each column has a default, which stands for "not known", so a replica that lacks this step can still add sessions.
ALTER TABLE portico_oauth_sessions ADD COLUMN destination  TEXT    NOT NULL DEFAULT '';
ALTER TABLE portico_oauth_sessions ADD COLUMN loopback     BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE portico_oauth_sessions ADD COLUMN auth_method  TEXT    NOT NULL DEFAULT '';
ALTER TABLE portico_oauth_sessions ADD COLUMN provider     TEXT    NOT NULL DEFAULT '';
ALTER TABLE portico_oauth_sessions ADD COLUMN last_used_at BIGINT  NOT NULL DEFAULT 0;
