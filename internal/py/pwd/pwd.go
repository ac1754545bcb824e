// Package pwd is Python's module of that name: the entries of the user database, and this machine's.
package pwd

// User is an entry of the passwd database.
type User struct {
	Name, Password       string
	UID, GID             int
	Comment, Home, Shell string
}
