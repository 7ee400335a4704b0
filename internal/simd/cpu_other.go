//go:build !(amd64 || arm64) || purego

package simd

const useAVX2, useLibrary = false, false
