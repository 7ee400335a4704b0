package simd

// Place returns where in the moving map the flow sends cell (x, y), in cells.
func (f *CellFlow) Place(x, y int) (float32, float32) {
	return f.at[0][y*CellSide+x] - 1, f.at[1][y*CellSide+x] - 1
}
