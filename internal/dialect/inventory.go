package dialect

// Inventory holds the differences in how inventories are read.
type Inventory struct {
	// InventoryFolderSkipsINI: files named *.ini in an inventory folder are ignored unless the settings say otherwise.
	InventoryFolderSkipsINI bool
	// RefreshForgetsAddedHosts: refresh_inventory undoes add_host and group_by.
	RefreshForgetsAddedHosts bool
}

func inventoryOf(v Version) Inventory {
	return Inventory{InventoryFolderSkipsINI: !v.since(19), RefreshForgetsAddedHosts: !v.since(13)}
}
