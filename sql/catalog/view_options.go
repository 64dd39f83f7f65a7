package catalog

import "strconv"

// ViewOptions is the stored form of a view's options. What was not given is zero.
type ViewOptions struct {
	// SecurityBarrier keeps the rows that the view drops from its reader's expressions.
	SecurityBarrier *bool `json:"security_barrier,omitempty"`
	// SecurityInvoker has the view's relations used with the user's rights, and not its owner's.
	SecurityInvoker *bool       `json:"security_invoker,omitempty"`
	CheckOption     CheckOption `json:"check_option,omitempty"`
}

// CheckOption says whose conditions a row that is written through a view must meet. Its text is stored.
type CheckOption string

// The check options.
const (
	LocalCheck    CheckOption = "local"
	CascadedCheck CheckOption = "cascaded"
)

// AsInvoker reports whether security_invoker is on.
func (o ViewOptions) AsInvoker() bool { return o.SecurityInvoker != nil && *o.SecurityInvoker }

// List returns the options as pg_class.reloptions has them.
func (o ViewOptions) List() (list []string) {
	if o.SecurityBarrier != nil {
		list = append(list, "security_barrier="+strconv.FormatBool(*o.SecurityBarrier))
	}
	if o.SecurityInvoker != nil {
		list = append(list, "security_invoker="+strconv.FormatBool(*o.SecurityInvoker))
	}
	if o.CheckOption != "" {
		list = append(list, "check_option="+string(o.CheckOption))
	}
	return list
}
