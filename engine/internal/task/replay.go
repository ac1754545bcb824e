package task

// Replay does for a finished result what Execute does besides running the task: it reports the items, and changes
// the inventory. It evaluates nothing.
func (r *Runner) Replay(job *Job, result *Result) error {
	result.Replayed = true
	result.censorEachItem = result.Items != nil && r.Settings.Dialect.CensorsEachItem
	for _, item := range result.Each() {
		if item.asksForInventory() {
			if _, err := r.addToInventory(job, item); err != nil {
				return err
			}
		}
		if result.Items != nil {
			job.reportItem(item)
		}
	}
	return nil
}
