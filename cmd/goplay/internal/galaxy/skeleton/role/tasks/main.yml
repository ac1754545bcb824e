---
# What @name@ does.
