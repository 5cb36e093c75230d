package cli

import (
	"os"
	"runtime/debug"
)

const (
	// softMemoryLimit keeps the heap from growing to twice the large results that it holds.
	softMemoryLimit = 512 << 20
	ballastBytes    = 16 << 20
)

// ballast spaces out the collections of the tiny heap that a search has. It is never touched itself,
// but lets about as much garbage gather.
var ballast []byte //nolint:unused // Only the collector reads it.

// TuneCollector sets up the garbage collector of the whole process. A program calls it once, as it starts.
func TuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ballast = make([]byte, ballastBytes)
}
