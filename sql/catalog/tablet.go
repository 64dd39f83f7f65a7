package catalog

// BucketCounts returns a function that gives the number of buckets in the partition of one of t's tablets.
func (t *Table) BucketCounts() func(Tablet) int {
	if t.Partitioning.Strategy == Unpartitioned {
		return func(Tablet) int { return t.Distribution.Buckets }
	}
	counts := make(map[ID]int, len(t.Partitioning.Partitions))
	for _, p := range t.Partitioning.Partitions {
		counts[p.ID] = p.Buckets
	}
	return func(tablet Tablet) int { return counts[tablet.Partition] }
}
