package state

import (
	"crypto/rand"
	"encoding/hex"
)

// NewID returns an unguessable id such as "task_3f9c0a71d2b84e65" for the prefix "task".
// An id says nothing of order: that comes from a table's sequence number.
func NewID(prefix string) string {
	var random [8]byte
	rand.Read(random[:])
	return prefix + "_" + hex.EncodeToString(random[:])
}
