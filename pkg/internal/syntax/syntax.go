// Package syntax gives keys and digests to the declarations of parsed files, and lists their tests.
package syntax

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// Function is a function, a method, or the initializer of package-level variables.
type Function struct {
	Key    uint16
	Decl   ast.Node
	Digest [sha256.Size]byte
	file   *load.File
	// maySetForeignState is computed once, since every test that enters the function asks.
	maySetForeignState func() bool
}

// Mentions reports whether the function spells one of the names.
func (f *Function) Mentions(names map[string]bool) bool {
	for node := range ast.Preorder(f.Decl) {
		if identifier, ok := node.(*ast.Ident); ok && names[identifier.Name] {
			return true
		}
	}
	return false
}

// File is the summary of one file.
type File struct {
	Functions []*Function
	// Declarations is a digest of all that can matter without any of the file's functions being entered.
	Declarations []byte
}

// GetKey returns the key under which the probe notes a top-level function or value spec.
func GetKey(file *load.File, decl ast.Node) uint16 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(file.Package.ImportPath + " " + outline.Name(decl)))
	sum := hash.Sum32()
	return uint16(sum ^ sum>>16)
}

// ListDeclarations returns a file's functions and package-level variable specs.
func ListDeclarations(file *load.File) (nodes []ast.Node) {
	for _, decl := range file.Syntax.Decls {
		if group, isGroup := decl.(*ast.GenDecl); !isGroup {
			nodes = append(nodes, decl)
		} else if group.Tok == token.VAR {
			for _, spec := range group.Specs {
				nodes = append(nodes, spec)
			}
		}
	}
	return nodes
}

// FindKey returns the key of the function or spec around an offset.
func FindKey(file *load.File, offset int) uint16 {
	pos, decls := file.Token.Pos(offset), file.Syntax.Decls
	index, _ := slices.BinarySearchFunc(decls, pos+1, func(decl ast.Decl, pos token.Pos) int { return int(decl.End() - pos) })
	if group, isGroup := decls[index].(*ast.GenDecl); isGroup {
		return GetKey(file, group.Specs[slices.IndexFunc(group.Specs, func(spec ast.Spec) bool { return pos < spec.End() })])
	}
	return GetKey(file, decls[index])
}

// Summarize computes the digests of a parsed file.
func Summarize(file *load.File) *File {
	summary := &File{}
	var declarations []byte
	for _, group := range file.Syntax.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:") {
				declarations = fmt.Appendln(declarations, comment.Text)
			}
		}
	}
	for _, decl := range file.Syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			summary.addFunction(file, decl)
			// These can change what other code means: a method satisfies an interface, a name hides a builtin.
			if name := decl.Name.Name; decl.Recv != nil || name == "init" || name == "TestMain" || types.Universe.Lookup(name) != nil {
				declarations = fmt.Appendln(declarations, file.Text(decl.Type))
			}
		case *ast.GenDecl:
			declarations = summary.addSpecs(declarations, file, decl)
		}
	}
	if len(declarations) > 0 {
		summary.Declarations = fmt.Appendf(nil, "%x", sha256.Sum256(declarations))
	}
	return summary
}

func (f *File) addSpecs(declarations []byte, file *load.File, decl *ast.GenDecl) []byte {
	if decl.Tok == token.CONST {
		declarations = append(declarations, "const"...) // A group restarts iota.
	}
	for _, spec := range decl.Specs {
		imported, isImport := spec.(*ast.ImportSpec)
		switch {
		case !isImport:
			declarations = fmt.Appendf(declarations, "%s %x\n", decl.Tok, f.addFunction(file, spec).Digest)
		case imported.Path.Value == `"C"`:
			declarations = fmt.Appendln(declarations, decl.Doc.Text(), imported.Doc.Text())
		case imported.Name != nil && (imported.Name.Name == "_" || imported.Name.Name == "."):
			declarations = fmt.Appendln(declarations, file.Text(imported))
		}
	}
	return declarations
}

func (f *File) addFunction(file *load.File, decl ast.Node) *Function {
	text := file.Text(decl)
	hash := sha256.New()
	_, _ = hash.Write([]byte(text))
	for _, imported := range file.Syntax.Imports { // A name may come to stand for another import.
		if strings.Contains(text, getImportName(file, imported)+".") {
			_, _ = hash.Write([]byte(imported.Path.Value))
		}
	}
	function := &Function{Key: GetKey(file, decl), Decl: decl, Digest: [sha256.Size]byte(hash.Sum(nil)), file: file}
	function.maySetForeignState = sync.OnceValue(function.findForeignSetter)
	if _, isType := decl.(*ast.TypeSpec); !isType {
		f.Functions = append(f.Functions, function)
	}
	return function
}

func getImportName(file *load.File, imported *ast.ImportSpec) string {
	importPath := strings.Trim(imported.Path.Value, "\"`")
	if imported.Name != nil {
		return imported.Name.Name
	}
	for _, linked := range file.Package.Linked {
		if linked.ImportPath == importPath {
			return linked.Name
		}
	}
	return gotool.LastName(importPath) // The rule of the standard library.
}
