package generate

// store is one way for tests to share an int, which is 0 when the process starts.
// Its code names declarations as core.Name; the qualifier is removed inside that package.
type store struct {
	name string
	// getCode is an expression that is safe for concurrent use. setFormat is a statement with %s for the value.
	getCode, setFormat string
	// declarations get no mutants. Their variable initializers must have no effect outside the package.
	declarations string
	// resource is set on stores that cannot be in the same module.
	resource string
	// alias is set when tests access the value by other code than the functions under test do.
	alias  *store
	traits trait
}

func (s *store) getValue() expression {
	return expression{code: s.getCode, evaluate: func(values state) int { return values[s.name] }, traits: s.traits}
}

const commonDeclarations = `
var startDir, _ = os.Getwd()

func ParseInt(text string) int {
	value, _ := strconv.Atoi(text)
	return value
}

func ReadInt(path string) int {
	text, _ := os.ReadFile(path)
	return ParseInt(string(text))
}

func WriteInt(path string, value int) { os.WriteFile(path, []byte(strconv.Itoa(value)), 0o600) }

func AllocateMemory(size int) (sum byte) {
	for _, value := range make([]byte, size) {
		sum += value
	}
	return sum
}`

// aliasDeclaration is in every test file that uses aliasVariable.
const (
	aliasVariable    = "sharedTotals"
	aliasDeclaration = "var " + aliasVariable + " = core.GetTotals()\n\n"
)

func listStores() []*store {
	return append(append(listMemoryStores(), listProcessStores()...), listStandardLibraryStores()...)
}

func listMemoryStores() []*store {
	return []*store{
		{name: "package variable", getCode: "core.Value", setFormat: "core.Value = %s", declarations: "var Value int"},
		{name: "pointer alias", getCode: "core.Target", setFormat: "*core.Alias = %s", declarations: `
var Target int
var Alias = &Target`},
		{name: "alias in a test file", getCode: "core.DefaultTotals.Value", setFormat: "core.DefaultTotals.Value = %s", declarations: `
type Totals struct{ Value int }

var DefaultTotals Totals

func GetTotals() *Totals { return &DefaultTotals }`,
			alias: &store{name: "alias in a test file", getCode: aliasVariable + ".Value", setFormat: aliasVariable + ".Value = %s", traits: usesTestFileVariable}},
		{name: "slice alias", getCode: "core.GetLastElement()", setFormat: "core.View[core.ViewIndex] = %s", declarations: `
var elements [4]int
var View, ViewIndex = elements[2:], 1

func GetLastElement() int { return elements[3] }`},
		{name: "closure", getCode: "core.GetCaptured()", setFormat: "core.SetCaptured(%s)", declarations: `
var GetCaptured, SetCaptured = func() (func() int, func(int)) {
	var captured int
	return func() int { return captured }, func(value int) { captured = value }
}()`},
		{name: "map alias", getCode: `core.Registry["key"]`, setFormat: `core.Defaults["key"] = %s`, declarations: `
var Registry = map[string]int{}
var Defaults = Registry`},
		{name: "singleton", getCode: "core.SingletonAlias.Value", setFormat: "core.GetSingleton().Value = %s", declarations: `
type Settings struct{ Value int }

var GetSingleton = sync.OnceValue(func() *Settings { return new(Settings) })
var SingletonAlias = GetSingleton()`},
		{name: "atomic in a context", getCode: "int(core.GetCounter().Load())", setFormat: "core.GetCounter().Store(int64(%s))", declarations: `
type counterKey struct{}

var background = context.WithValue(context.Background(), counterKey{}, new(atomic.Int64))

func GetCounter() *atomic.Int64 { return background.Value(counterKey{}).(*atomic.Int64) }`},
		{name: "goroutine stack", getCode: "(<-core.Replies)", setFormat: "core.Updates <- %s", declarations: `
var Updates, Replies = make(chan int), make(chan int)

func init() {
	go func() {
		var value int
		for {
			select {
			case value = <-Updates:
			case Replies <- value:
			}
		}
	}()
}`},
	}
}

func listProcessStores() []*store {
	return []*store{
		{name: "environment", getCode: `core.ParseInt(os.Getenv("GENERATED_VALUE"))`, setFormat: `os.Setenv("GENERATED_VALUE", strconv.Itoa(%s))`},
		{name: "file in the working directory", getCode: `core.ReadInt("value.txt")`, setFormat: `core.WriteInt("value.txt", %s)`, resource: "working directory"},
		// go test runs packages concurrently, so each has a file of its own.
		{name: "file in the temporary directory", getCode: "core.ReadInt(core.GetTempPath())", setFormat: "core.WriteInt(core.GetTempPath(), %s)", declarations: `
func GetTempPath() string { return filepath.Join(os.TempDir(), filepath.Base(startDir)+".txt") }`},
		{name: "file offset", getCode: "core.GetOffset()", setFormat: "core.SetOffset(%s)", declarations: `
const offsetBias = 1 << 20

var openFile *os.File

func init() {
	openFile, _ = os.CreateTemp("", "offset")
	SetOffset(0)
}

func SetOffset(value int) { openFile.Seek(int64(value+offsetBias), io.SeekStart) }

func GetOffset() int {
	offset, _ := openFile.Seek(0, io.SeekCurrent)
	return int(offset) - offsetBias
}`},
		{name: "working directory", getCode: "core.GetDirNumber()", setFormat: "os.Chdir(core.MakeDir(%s))", resource: "working directory", declarations: `
func MakeDir(number int) string {
	dir := filepath.Join(startDir, strconv.Itoa(number))
	os.Mkdir(dir, 0o700)
	return dir
}

func GetDirNumber() int {
	dir, _ := os.Getwd()
	return ParseInt(filepath.Base(dir))
}`},
	}
}

func listStandardLibraryStores() []*store {
	return []*store{
		// Calls to package log get no mutants, so the setter is a wrapper.
		{name: "log output", getCode: "core.GetSinkNumber()", setFormat: "core.SetSinkNumber(%s)", declarations: `
type sink int

func (sink) Write(data []byte) (int, error) { return len(data), nil }

func SetSinkNumber(number int) { log.SetOutput(sink(number)) }

func GetSinkNumber() int {
	number, _ := log.Writer().(sink)
	return int(number)
}`},
		{name: "flag value", getCode: `core.ParseInt(flag.Lookup("level").Value.String())`, setFormat: `flag.Set("level", strconv.Itoa(%s))`, declarations: `
func init() { flag.Int("level", 0, "a shared value") }`},
		{name: "time.Local", getCode: "core.GetZoneOffset()", setFormat: `time.Local = time.FixedZone("generated", %s)`, declarations: `
func GetZoneOffset() int {
	if name, offset := time.Unix(0, 0).Zone(); name == "generated" {
		return offset
	}
	return 0
}`},
		// A route cannot be replaced, so the value is the last of /0, /1 and so on. Nothing listens.
		{name: "http.DefaultServeMux", getCode: "core.GetLastRoute()", setFormat: "http.Handle(core.GetFreePath(), core.Route(%s))", declarations: `
type Route int

func (Route) ServeHTTP(http.ResponseWriter, *http.Request) {}

func scanRoutes() (last Route, freePath string) {
	for index := 0; ; index++ {
		path := "/" + strconv.Itoa(index)
		handler, _ := http.DefaultServeMux.Handler(&http.Request{Method: "GET", URL: &url.URL{Path: path}})
		route, isRegistered := handler.(Route)
		if !isRegistered {
			return last, path
		}
		last = route
	}
}

func GetFreePath() string {
	_, path := scanRoutes()
	return path
}

func GetLastRoute() int {
	last, _ := scanRoutes()
	return int(last)
}`},
	}
}
