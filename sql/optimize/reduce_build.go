package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/plan"
)

// reduceBuild shrinks the right side of a mark join, which cannot be mirrored,
// when it dwarfs the left. Only right rows with the key of some left row can match,
// so a semi join with the left side drops the others, and can filter their scan.
func (o *optimizer) reduceBuild(node plan.Node) plan.Node {
	const minRows, minRatio = 50_000, 20
	j, ok := node.(*plan.Join)
	if !ok || j.Kind != plan.MarkJoin || len(j.Keys) == 0 {
		return node
	}
	left, right := j.Left.Info().Rows, j.Right.Info().Rows
	if right < max(minRows, minRatio*left) {
		return node
	}
	with, reader := o.share(j.Left, "outer rows")
	again := o.readAgain(reader, reader.Output)
	semi := &plan.Join{Kind: plan.SemiJoin, Left: j.Right, Right: again, Keys: slices.Clone(j.Keys)}
	for i, key := range semi.Keys {
		semi.Keys[i].Left, semi.Keys[i].Right = key.Right, key.Left.Substitute(pairing(reader.Output, refs(again.Output)))
	}
	reader.Rows, again.Rows, semi.Rows, with.Rows = left, left, right/minRatio, j.Rows
	j.Left, j.Right, with.Body = reader, semi, j
	return with
}
