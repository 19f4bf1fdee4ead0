// The errors that tine throws.
