package catalog

// Default is a value that sessions start with. The JSON is its stored form.
type Default struct {
	// Role and Database say whose sessions; 0 is all. With both 0 it is a default of ALTER SYSTEM.
	Role     ID     `json:"role,omitempty"`
	Database ID     `json:"database,omitempty"`
	Name     string `json:"name,omitempty"`
	Value    string `json:"value,omitempty"`
}
