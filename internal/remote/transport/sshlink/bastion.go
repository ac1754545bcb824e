package sshlink

import (
	"context"
	"errors"

	"goplay/internal/remote/transport"
)

// bastionError is a failed login at a bastion, with the password of the host that began it.
type bastionError struct {
	cause    error
	password string
}

func (e *bastionError) Error() string { return e.cause.Error() }
func (e *bastionError) Unwrap() error { return e.cause }

// bastionFor gives all the hosts behind a bastion one connection to it, unless it takes a password and theirs differ.
func (d *Dialer) bastionFor(ctx context.Context, key string, r *route) (*link, error) {
	if r.password == "" {
		return d.sharedBastion(ctx, key, r)
	}
	key += "\x00password:"
	bastion, err := d.sharedBastion(ctx, key, r)
	var tried string
	if failure, failed := errors.AsType[*bastionError](err); failed && errors.Is(err, errWrongPassword) {
		tried = failure.password
	} else if err == nil && bastion.usedPassword {
		tried = bastion.route.password
	}
	if tried == "" || tried == r.password {
		return bastion, err
	}
	return d.sharedBastion(ctx, key+r.password, r)
}

func (d *Dialer) sharedBastion(ctx context.Context, key string, r *route) (*link, error) {
	shared, _ := d.bastions.LoadOrStore(key, &transport.Shared[*link]{})
	return shared.(*transport.Shared[*link]).Get(ctx, d.life, func(ctx context.Context) (*link, error) {
		bastion, err := d.dialNative(ctx, r)
		if err != nil {
			return nil, &bastionError{err, r.password}
		}
		return bastion, nil
	})
}
