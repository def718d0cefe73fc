-- SQLite and PostgreSQL read this alike, once the type of the ids is filled in.
-- Times are Unix seconds.

CREATE TABLE IF NOT EXISTS settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS users (
    name     TEXT PRIMARY KEY,
    role     TEXT NOT NULL,
    active   BOOLEAN NOT NULL DEFAULT TRUE,
    password TEXT NOT NULL DEFAULT '' -- a bcrypt hash; empty it, and the next start resets the account
);

CREATE TABLE IF NOT EXISTS sessions (
    id         TEXT PRIMARY KEY, -- the hash of the cookie
    user_name  TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS projects (
    key  TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS issues (
    id         {{serial}},
    project    TEXT NOT NULL REFERENCES projects,
    title      TEXT NOT NULL,
    body       TEXT NOT NULL,
    status     TEXT NOT NULL,
    priority   TEXT NOT NULL,
    author     TEXT NOT NULL,
    assignee   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS issues_by_project ON issues (project, status);

CREATE TABLE IF NOT EXISTS search_texts (
    issue  BIGINT PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
    folded TEXT NOT NULL -- the title and the description, in one letter case
);

CREATE TABLE IF NOT EXISTS labels (
    issue BIGINT NOT NULL REFERENCES issues ON DELETE CASCADE,
    name  TEXT NOT NULL,
    PRIMARY KEY (issue, name)
);

CREATE TABLE IF NOT EXISTS comments (
    id         {{serial}},
    issue      BIGINT NOT NULL REFERENCES issues ON DELETE CASCADE,
    author     TEXT NOT NULL,
    body       TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS comments_by_issue ON comments (issue);

CREATE TABLE IF NOT EXISTS activity (
    id         {{serial}},
    at         BIGINT NOT NULL,
    user_name  TEXT NOT NULL,
    via        TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    agent_name TEXT NOT NULL,
    issue      BIGINT NOT NULL, -- 0 for none; no reference, since the log outlives an issue
    action     TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS activity_by_issue ON activity (issue);
