package cluster

import (
	"context"
	"time"

	"goplay/internal/base/clock"
)

// settlingTime is a little less than Ansible takes to start its next Kubernetes task. Playbooks rely on the cluster's
// controllers having acted by then, as by filling in a service account's token.
const settlingTime = 700 * time.Millisecond

// NoteChange says that an object was created or changed.
func (c *Client) NoteChange() { c.kinds.changed.Store(time.Now().UnixMilli()) }

// Settle is for a task that reads. It waits until the controllers have had their time after the last change.
func (c *Client) Settle(ctx context.Context) error {
	return clock.Sleep(ctx, settlingTime-time.Since(time.UnixMilli(c.kinds.changed.Load())))
}
