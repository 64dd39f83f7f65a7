package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// hidesEffect reports whether the statement in a header does more than define names, or call something and test its error.
func hidesEffect(init ast.Stmt, condition ast.Expr) bool {
	assignment, assigns := init.(*ast.AssignStmt)
	if !assigns {
		return init != nil
	}
	_, calls := assignment.Rhs[0].(*ast.CallExpr)
	testsError := condition != nil && types.ExprString(condition) == "err != nil" &&
		types.ExprString(assignment.Lhs[len(assignment.Lhs)-1]) == "err"
	return assignment.Tok != token.DEFINE && (!calls || len(assignment.Rhs) > 1 || !testsError)
}

func headersWithEffects(file *ast.File) (found []token.Pos) {
	ast.Inspect(file, func(node ast.Node) bool {
		var hides bool
		switch s := node.(type) {
		case *ast.IfStmt:
			hides = hidesEffect(s.Init, s.Cond)
		case *ast.SwitchStmt:
			hides = hidesEffect(s.Init, nil)
		case *ast.TypeSwitchStmt:
			hides = hidesEffect(s.Init, nil)
		}
		if hides {
			found = append(found, node.Pos())
		}
		return true
	})
	return found
}

func TestNoEffectHidesInAHeader(t *testing.T) {
	files, checked := token.NewFileSet(), 0
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasPrefix(name, ".") {
			return err
		}
		file, err := parser.ParseFile(files, "../../"+name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		checked++
		for _, at := range headersWithEffects(file) {
			t.Errorf("%v: put the statement in this header on a line of its own", files.Position(at))
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestWhichHeadersHideEffects(t *testing.T) {
	for statement, want := range map[string]int{
		"if n := f(); n > 0 {}":          0,
		"if n, err = f(); err != nil {}": 0,
		"if n, err = f(); n > 0 {}":      1,
		"if n++; n > 0 {}":               1,
		"if ok {} else if f(); done {}":  1,
		"switch n = f(); n {}":           1,
		"switch f(); v.(type) {}":        1,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() { "+statement+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(headersWithEffects(file)); got != want {
			t.Errorf("%s: found %d, want %d", statement, got, want)
		}
	}
}
