// Package pwd holds the entry of the user database that a host and Python's library share.
package pwd

// User is an entry of the passwd database.
type User struct {
	Name, Password       string
	UID, GID             int
	Comment, Home, Shell string
}
