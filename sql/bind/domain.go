package bind

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A domain is its base type and a check at casts. Expressions and columns have the base type, so no function or operator
// knows of domains. The binder remembers what each was declared as, to name its type and to spare it a second check.

// DomainOf returns the domain that t is, or is an array of, or nil.
func (b *Binder) DomainOf(t types.Type) *catalog.Type {
	if t.Domain == nil {
		return nil
	}
	domain, _ := b.Catalog.ByID(catalog.ID(t.Domain.OID)).(*catalog.Type)
	return domain
}

// declaredType returns the type of e with any domain.
func (b *Binder) declaredType(e *expr.Expr) types.Type {
	if e.Declared != nil {
		return *e.Declared
	}
	t := e.Type
	t.Domain = b.domains[e.Column]
	return t
}

// as returns e declared as a type, which differs from its own by no more than a domain. It checks nothing.
func (b *Binder) as(e *expr.Expr, t types.Type) *expr.Expr {
	if b.declaredType(e).Domain == t.Domain {
		return e
	}
	declared := b.carryCollation(e, e.As(t))
	b.at[declared] = b.locate(e)
	return declared
}

// newColumn returns a column of a type, which may be a domain.
func (b *Binder) newColumn(name string, t types.Type) expr.Column {
	column := b.ids.Column(name, t.Plain())
	if t.Domain != nil {
		b.domains[column.ID] = t.Domain
	}
	return column
}

// sharedDomain returns common with the domain that all the expressions have, if they have one.
func (b *Binder) sharedDomain(common types.Type, exprs []*expr.Expr) types.Type {
	first := b.declaredType(exprs[0])
	if first.Domain == nil || slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return b.declaredType(e) != first }) {
		return common
	}
	return first
}

// resultOf returns the declared type of a call's result, or of one of its columns. One that
// is polymorphic has the domain that all the polymorphic arguments have, as any_value's has.
func (b *Binder) resultOf(call resolvedCall, result types.Type) (types.Type, error) {
	t, err := call.resolve(result)
	signature := call.Declaration()
	_, aggregates := call.Declared.(*function.Aggregate)
	// One that admits only some types stands for overloads on base types, as max does.
	polymorphic := (result.Kind == types.KindAnyElement || result.Kind == types.KindAnyCompatible) && (signature.Admits == nil || aggregates && result.Array)
	if err != nil || !polymorphic {
		return t, err
	}
	var shared types.Type
	for i, arg := range call.args {
		param, actual := signature.Args[min(i, len(signature.Args)-1)], b.declaredType(arg)
		if param.Array {
			actual = actual.Element()
		}
		switch {
		case param.Kind != result.Kind:
		case actual.Domain == nil || shared.Domain != nil && shared != actual:
			return t, nil
		default:
			shared = actual
		}
	}
	if shared.Domain == nil || shared.Array && result.Array {
		return t, nil
	}
	shared.Array = shared.Array || result.Array
	return shared, nil
}

// declaredResult is resultOf for the call's own result, which is known to resolve.
func (b *Binder) declaredResult(call resolvedCall) types.Type {
	if t, err := b.resultOf(call, call.Declaration().Result); err == nil && t.Domain != nil {
		return t
	}
	return call.result
}

// checked returns e, which has the type beneath t, as a value of t. Unless deep is set its elements and fields are known to be valid.
func (b *Binder) checked(e *expr.Expr, t types.Type, deep bool) (*expr.Expr, error) {
	if !t.HasDomain() || b.resolution != nil || b.Describing() { // those plans are not run
		return b.as(e, t), nil
	}
	check, err := domainChecks{b, b.conditionsOf}.of(t, deep)
	if check != nil {
		e = expr.Checked(e, check)
	}
	return b.as(e, t), err
}

// domainChecks makes the checks of types from those of domains.
type domainChecks struct {
	*Binder
	conditions func(domain *catalog.Type) ([]expr.Condition, error)
}

// of returns nil if every value passes.
func (d domainChecks) of(t types.Type, deep bool) (*expr.Check, error) {
	check, inner := &expr.Check{Type: t}, t
	for ; inner.IsDomain(); inner = inner.Domain.Base {
		domain := d.DomainOf(inner)
		if domain == nil {
			return nil, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, inner)
		}
		own, err := d.conditions(domain)
		if err != nil {
			return nil, err
		}
		check.Conditions = slices.Concat(own, check.Conditions)
	}
	nameViolations(check.Conditions, t)
	for i, part := range partsOf(inner) {
		if !deep || !part.HasDomain() {
			continue
		}
		if ofPart, err := d.of(part, true); err != nil {
			return nil, err
		} else if ofPart != nil {
			check.Parts = append(check.Parts, expr.Part{Field: i, Check: ofPart})
		}
	}
	if len(check.Conditions)+len(check.Parts) == 0 {
		return nil, nil
	}
	return check, nil
}

// nameViolations completes the errors, which name the outermost domain, and puts any NOT NULL first.
func nameViolations(conditions []expr.Condition, t types.Type) {
	for i := range conditions {
		if violation := &conditions[i].Violation; violation.Code == sqlerr.NotNullViolation {
			violation.Message = "domain " + t.String() + " does not allow null values"
			conditions[0], conditions[i] = conditions[i], conditions[0]
		} else {
			violation.Message = "value for domain " + t.String() + " " + violation.Message
		}
	}
}

// partsOf returns the type of an array's elements, or those of a composite's fields.
func partsOf(t types.Type) (parts []types.Type) {
	if t.Array {
		return []types.Type{t.Element()}
	} else if t.IsComposite() {
		for _, a := range t.Defined.Attributes {
			parts = append(parts, a.Type)
		}
	}
	return parts
}

// conditionsOf binds a domain's own constraints, in the order of their names.
func (b *Binder) conditionsOf(domain *catalog.Type) (conditions []expr.Condition, _ error) {
	if known, begun := b.domainConditions[domain.ID]; begun && known == nil {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").WithDetail("A check of domain %s casts to that domain.", domain.Name.Name)
	} else if begun {
		return known, nil
	}
	b.domainConditions[domain.ID], conditions = nil, []expr.Condition{}
	for _, c := range slices.SortedFunc(slices.Values(domain.Constraints), func(x, y catalog.Constraint) int { return strings.Compare(x.Name, y.Name) }) {
		condition, err := b.domainCondition(domain, c)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	b.domainConditions[domain.ID] = conditions
	return conditions, nil
}

func (b *Binder) domainCondition(domain *catalog.Type, c catalog.Constraint) (expr.Condition, error) {
	subject := expr.Subject(domain.Base().Type)
	if c.Kind == catalog.NotNull {
		return expr.Condition{Test: expr.Not(expr.IsNull(subject)), Violation: sqlerr.Error{Code: sqlerr.NotNullViolation}}, nil
	}
	row := b.newColumns(domain.Columns)
	test, err := b.check(&catalog.Table{Header: domain.Header}, row, c)
	if err != nil {
		return expr.Condition{}, err
	}
	violation := sqlerr.New(sqlerr.CheckViolation, `violates check constraint "%s"`, c.Name)
	return expr.Condition{Test: test.Substitute(map[expr.ColumnID]*expr.Expr{row[0].ID: subject}), Violation: *violation}, nil
}

// readerChecks returns the checks of COPY's fields that any node can make, or nil if there are none.
func (b *Binder) readerChecks(fields []catalog.Column) (checks []*expr.Check, _ error) {
	needsSession := func(e *expr.Expr) bool { return e.Type.NamesObject() || e.Op == expr.OpCall && e.Func.OnCoordinator }
	for i, field := range fields {
		e, err := b.checked(expr.Subject(field.Type), field.Declared(), true)
		if err != nil {
			return nil, err
		} else if e.Check == nil || e.IsVolatile() || e.Any(needsSession) {
			continue
		} else if checks == nil {
			checks = make([]*expr.Check, len(fields))
		}
		checks[i] = e.Check
	}
	return checks, nil
}

// domainDefault returns the stored SQL of the default that a column has from its type, if any.
func (b *Binder) domainDefault(column catalog.Column) string {
	if t := column.Declared(); t.IsDomain() && b.DomainOf(t) != nil {
		return b.DomainOf(t).Base().Default
	}
	return ""
}

// RequireDomain returns the step that fails if a value of a domain, at any depth of a column, breaks one of its constraints.
func (r *Rows) RequireDomain(table *catalog.Table, place int, domain *catalog.Type, c catalog.Constraint) (*statement.Query, error) {
	condition, err := r.domainCondition(domain, c)
	if err != nil {
		return nil, err
	}
	column := table.Columns[place]
	check, err := domainChecks{r.Binder, func(other *catalog.Type) ([]expr.Condition, error) {
		if other.ID != domain.ID {
			return nil, nil
		}
		return []expr.Condition{condition}, nil
	}}.of(column.Declared(), true)
	if err != nil {
		return nil, err
	}
	fault := "values that violate the new constraint"
	if c.Kind == catalog.NotNull {
		fault = "null values"
	}
	rows := r.all(table)
	failure := expr.Failure(expr.Checked(rows.Output[place].Ref(), check))
	return r.refuse(rows, expr.Not(expr.IsNull(failure)),
		sqlerr.New(condition.Violation.Code, `column "%s" of table "%s" contains %s`, column.Name, table.Name.Name, fault)), nil
}
