package mirror

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// job is DDL that is done whole or not at all.
type job struct {
	object     *Object
	statements []string
	// waits, unless nil, reports whether it must not be tried yet.
	waits func() bool
	// then, unless nil, is the last of its work.
	then func() error
	// refused is nil if the job has to succeed. Otherwise it is told why it has not, and may return one to do in its place.
	refused func(error) *job

	err error
}

func required(o *Object, statements ...string) *job { return &job{object: o, statements: statements} }

func optional(o *Object, statements ...string) *job {
	return &job{object: o, statements: statements, refused: func(error) *job { return nil }}
}

var errWaiting = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "an earlier change to it could not be made")

func (j *job) run(target Target) error {
	if j.waits != nil && j.waits() {
		return errWaiting
	}
	return target.Try(func() error {
		for _, statement := range j.statements {
			if _, err := target.Exec(statement); err != nil {
				return err
			}
		}
		if j.then != nil {
			return j.then()
		}
		return nil
	})
}

// runAll finds an order by trying: a job that is refused waits until some other has been done. So it needs
// to know nothing of what depends on what, either at the source or among what users have added here.
func runAll(target Target, jobs []*job) error {
	for len(jobs) > 0 {
		var left []*job
		for _, j := range jobs {
			j.err = j.run(target)
			if j.err != nil && !IsRefusal(j.err) {
				return j.err
			} else if j.err != nil {
				left = append(left, j)
			}
		}
		if len(left) == len(jobs) {
			return giveUp(target, left)
		}
		jobs = left
	}
	return nil
}

// giveUp drops those of some jobs that may be dropped, when none of them can be done.
func giveUp(target Target, stuck []*job) error {
	var left []*job
	replaced := false
	for _, j := range stuck {
		if j.refused == nil {
			left = append(left, j)
		} else if other := j.refused(j.err); other != nil {
			left, replaced = append(left, other), true
		}
	}
	if replaced || len(left) == 0 {
		return runAll(target, left)
	}
	return errCannotFollow(left[0].object, left[0].err)
}

func errCannotFollow(o *Object, cause error) error {
	failure := *sqlerr.From(cause)
	failure.Message, failure.Offset = "cannot follow "+o.String()+": "+failure.Message, 0
	if failure.Code == sqlerr.DependentObjectsStillExist {
		failure.Hint = "Drop what depends on it here."
	}
	return &failure
}
