package catalog

// Extension is one that has been created. Its functions are in the schema of its name. Catalog.ByID finds it, and nothing else of a Catalog does.
type Extension struct{ Header }
