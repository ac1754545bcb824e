package plugin

// SubfolderOption is the option by which a with_first_found loop says where its task looks: templates, vars or files.
const SubfolderOption = "_subfolder"
