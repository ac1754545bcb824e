---
# Variables of @name@ that its users may override.
