package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"hash/crc32"
	"time"

	"github.com/portico/portico/approval"
)

var _ approval.Store = (*Store)(nil)

const (
	approvalColumns = `call_digest, id, tenant, user_id, question, state, created_at, expires_at`
	// approvalLocks is the class of the advisory locks that PostgreSQL holds, one for each user.
	approvalLocks = 0x706f7274
)

// CreateApproval implements [approval.Store].
func (s *Store) CreateApproval(ctx context.Context, r approval.Request, replaces string, limit int) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		// Without this, racing requests would not count each other. SQLite has one writer anyway.
		if s.dialect == Postgres {
			user := int32(crc32.ChecksumIEEE([]byte(r.Tenant + "/" + r.User)))
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, approvalLocks, user); err != nil {
				return err
			}
		}
		err := wonApproval(changed(tx.ExecContext(ctx,
			`INSERT INTO portico_approvals (`+approvalColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (call_digest) DO UPDATE SET id = $2, tenant = $3, user_id = $4, question = $5, state = $6,
				created_at = $7, expires_at = $8
			WHERE portico_approvals.id = $9`,
			r.Call, r.ID, r.Tenant, r.User, r.Question, string(r.State),
			millis{&r.CreatedAt}, millis{&r.ExpiresAt}, replaces)))
		if err != nil {
			return err
		}
		var others int
		err = tx.QueryRowContext(ctx, `SELECT count(*) FROM portico_approvals
			WHERE tenant = $1 AND user_id = $2 AND state = $3 AND expires_at > $4 AND id <> $5`,
			r.Tenant, r.User, string(approval.Pending), millis{&r.CreatedAt}, r.ID).Scan(&others)
		if err == nil && others >= limit {
			return approval.ErrTooMany
		}
		return err
	})
}

// Approval implements [approval.Store].
func (s *Store) Approval(ctx context.Context, id string) (approval.Request, error) {
	return s.approvalWhere(ctx, `id = $1`, id)
}

// ApprovalOfCall implements [approval.Store].
func (s *Store) ApprovalOfCall(ctx context.Context, call string) (approval.Request, error) {
	return s.approvalWhere(ctx, `call_digest = $1`, call)
}

func (s *Store) approvalWhere(ctx context.Context, condition, value string) (approval.Request, error) {
	r, err := queryRow(ctx, s, func(row scanner) (r approval.Request, err error) {
		err = row.Scan(&r.Call, &r.ID, &r.Tenant, &r.User, &r.Question, &r.State,
			millis{&r.CreatedAt}, millis{&r.ExpiresAt})
		return r, err
	}, `SELECT `+approvalColumns+` FROM portico_approvals WHERE `+condition, value)
	if errors.Is(err, sql.ErrNoRows) {
		err = approval.ErrNotFound
	}
	return r, err
}

// ChangeApproval implements [approval.Store].
func (s *Store) ChangeApproval(ctx context.Context, id string, from, to approval.State) error {
	set := `state = $1`
	if to.Final() {
		set += `, question = ''`
	}
	return wonApproval(s.exec(ctx, `UPDATE portico_approvals SET `+set+` WHERE id = $2 AND state = $3`,
		string(to), id, string(from)))
}

// PurgeApprovals implements [approval.Store].
func (s *Store) PurgeApprovals(ctx context.Context, before time.Time, limit int) (int, error) {
	// A new request has a new id, so one that has just replaced an expired one is safe.
	n, err := s.exec(ctx, `DELETE FROM portico_approvals WHERE id IN
		(SELECT id FROM portico_approvals WHERE expires_at < $1 LIMIT $2)`, millis{&before}, limit)
	return int(n), err
}

func wonApproval(rows int64, err error) error {
	if err == nil && rows == 0 {
		return approval.ErrConflict
	}
	return err
}
