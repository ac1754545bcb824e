package host

// UserAddition makes an account, as useradd does.
type UserAddition struct {
	User   User
	Groups []string // supplementary
	// OwnGroup makes a group of the user's name too, numbered User.GID, on a host that gives each user one.
	OwnGroup bool
	// SharedID allows a UID that another user has.
	SharedID bool
	// System leaves out the limits on the password's age.
	System bool
	// Skeleton is the folder that a missing home is copied from. Without one, no home is made.
	Skeleton string
}

// UserChange leaves an existing account as User, in exactly the supplementary Groups.
type UserChange struct {
	User   User
	Groups []string
	// SharedID allows a UID that another user has.
	SharedID bool
	// Lock and Unlock are about the password.
	Lock, Unlock bool
}

// PasswordChange sets the hash of a user's password.
type PasswordChange struct{ User, Hash string }

// UserRemoval removes an account, and its own group if nobody else needs that.
type UserRemoval struct {
	User User
	// Force removes the user's own group even if it is another user's primary one.
	Force bool
	// RemoveHome takes the home folder and the mail spool too.
	RemoveHome bool
}

// GroupAddition makes a group.
type GroupAddition struct {
	Group Group
	// SharedID allows a GID that another group has.
	SharedID bool
}

// GroupChange gives a group the number Group.GID. The users whose primary group it is follow.
type GroupChange struct {
	Group Group
	// SharedID allows a GID that another group has.
	SharedID bool
}

// GroupRemoval removes a group.
type GroupRemoval struct {
	Group Group
	// Force removes it even if it is some user's primary one.
	Force bool
}

// OtherAccountChange changes a user or a group in a way that no other type describes in full.
type OtherAccountChange struct {
	// What names the part that they leave out, such as "an account's expiry".
	What string
}

func (UserAddition) change()       {}
func (UserChange) change()         {}
func (PasswordChange) change()     {}
func (UserRemoval) change()        {}
func (GroupAddition) change()      {}
func (GroupChange) change()        {}
func (GroupRemoval) change()       {}
func (OtherAccountChange) change() {}
