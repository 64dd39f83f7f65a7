package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The bits of WindowDef.FrameOptions. Each bit about the end follows the same one about the start.
const (
	frameNonDefault         = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	framePreceding          = 0x800
	frameFollowing          = 0x2000
	frameExcludeCurrentRow  = 0x8000
	frameExcludeGroup       = 0x10000
	frameExcludeTies        = 0x20000
)

var defaultFrame = plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}

func (s *scope) frame(n *pg.WindowDef, order []sortTerm) (frame plan.Frame, err error) {
	options := n.FrameOptions
	switch {
	case options&frameRows != 0:
		frame.Unit = plan.FrameRows
	case options&frameGroups != 0 && len(order) == 0:
		return frame, sqlerr.At(n.Location, sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	case options&frameGroups != 0:
		frame.Unit = plan.FrameGroups
	case (n.StartOffset != nil || n.EndOffset != nil) && len(order) != 1:
		return frame, sqlerr.At(n.Location, sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	switch {
	case options&frameExcludeCurrentRow != 0:
		frame.Exclude = plan.ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		frame.Exclude = plan.ExcludeGroup
	case options&frameExcludeTies != 0:
		frame.Exclude = plan.ExcludeTies
	}
	frame.Start.Kind, frame.End.Kind = boundKind(options), boundKind(options>>1)
	if frame.Start.Offset, err = s.frameOffset(n.StartOffset, frame.Unit, order); err != nil {
		return frame, err
	}
	frame.End.Offset, err = s.frameOffset(n.EndOffset, frame.Unit, order)
	return frame, err
}

func boundKind(options int32) plan.BoundKind {
	switch {
	case options&frameUnboundedPreceding != 0:
		return plan.UnboundedPreceding
	case options&frameUnboundedFollowing != 0:
		return plan.UnboundedFollowing
	case options&framePreceding != 0:
		return plan.Preceding
	case options&frameFollowing != 0:
		return plan.Following
	}
	return plan.CurrentRow
}

func (s *scope) frameOffset(node *pg.Node, unit plan.FrameUnit, order []sortTerm) (*expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	construct := [...]string{plan.FrameRange: "RANGE", plan.FrameRows: "ROWS", plan.FrameGroups: "GROUPS"}[unit]
	e, err := s.rowIndependent(clause{name: "window " + construct}, construct, node)
	switch {
	case err != nil:
		return nil, err
	case !e.Columns().IsEmpty():
		return nil, sqlerr.Unsupported("a frame offset that reads a subquery or an outer query").At(parse.Location(node))
	case unit != plan.FrameRange:
		return s.require(e, types.Int8, construct)
	}
	key := order[0].value.Type.Base()
	distance, ok := distanceType(key)
	if !ok {
		return nil, sqlerr.At(parse.Location(node), sqlerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", key)
	}
	if e.Type == types.Unknown && key.IsInteger() {
		if e, err = s.convert(e, key); err != nil {
			return nil, err
		}
	}
	if !coercible(e.Type, distance, cast.Implicit) {
		return nil, sqlerr.At(parse.Location(node), sqlerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", key, e.Type.Base())
	}
	return s.convert(e, distance)
}

// distanceType returns the type that measures along a sort key.
func distanceType(key types.Type) (types.Type, bool) {
	switch {
	case key.IsInteger():
		return types.Int8, true
	case key == types.Float4 || key == types.Float8:
		return types.Float8, true
	case key.Category() == types.CategoryDatetime || key == types.Interval:
		return types.Interval, true
	}
	return key, key == types.Numeric
}
