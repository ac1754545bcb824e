---
# What the tasks of @name@ can notify.
