package exec

// Profile returns the node's figures as they stand. It may be called at any time.
func (a *Attempt) Profile() Profile {
	profile := make(Profile, len(a.stats))
	for id, stats := range a.stats {
		profile[id] = stats.Metrics()
	}
	return profile
}

// Memory returns the bytes that the attempt holds now.
func (a *Attempt) Memory() int64 { return a.account.Used() }
