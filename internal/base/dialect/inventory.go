package dialect

// Inventory holds the differences in how inventories are read.
type Inventory struct {
	// InventoryFolderSkipsINI: files named *.ini in an inventory folder are ignored unless the settings say otherwise.
	InventoryFolderSkipsINI bool
	// RefreshForgetsAddedHosts: refresh_inventory undoes add_host and group_by.
	RefreshForgetsAddedHosts bool
	// ListingSortsNames: the inventory command sorts hosts and groups rather than keeping their order.
	ListingSortsNames bool
	// ListingNamesProfile: its JSON says in _meta how values are encoded.
	ListingNamesProfile bool
	// ComposeRunsLookups: a constructed source may call lookups in `compose` and in a key, and not only in a condition.
	ComposeRunsLookups bool
}

func inventoryOf(v Version) Inventory {
	return Inventory{
		InventoryFolderSkipsINI:  !v.since(19),
		RefreshForgetsAddedHosts: !v.since(14),
		ListingSortsNames:        !v.since(14),
		ListingNamesProfile:      v.since(19),
		ComposeRunsLookups:       v.since(19),
	}
}
