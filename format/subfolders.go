package format

// Subfolders returns the folders in a folder, but for hidden ones, in natural order.
func Subfolders(path string) ([]string, error) {
	_, folders, err := list(path, new([]string))
	if err != nil {
		return nil, named(path, err)
	}
	return folders, nil
}
