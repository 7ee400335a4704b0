package model

// PhotoOptions are the settings that only photographs and clips use.
type PhotoOptions struct{}
