-- Times are Unix milliseconds. The column question holds JSON, or nothing once the state is final.

CREATE TABLE IF NOT EXISTS portico_approvals (
    call_digest TEXT   NOT NULL PRIMARY KEY,
    id          TEXT   NOT NULL,
    tenant      TEXT   NOT NULL,
    user_id     TEXT   NOT NULL,
    question    TEXT   NOT NULL,
    state       TEXT   NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS portico_approvals_id ON portico_approvals (id);
CREATE INDEX IF NOT EXISTS portico_approvals_user ON portico_approvals (tenant, user_id, state);
CREATE INDEX IF NOT EXISTS portico_approvals_expiry ON portico_approvals (expires_at);
