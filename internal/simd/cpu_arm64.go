//go:build !purego

package simd

const (
	useAVX2 = false
	// useLibrary says whether tphakala/simd's routines run in place of their Go twins. Every arm64 has NEON.
	useLibrary = true
)
