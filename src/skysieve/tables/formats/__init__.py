"""One module for each family of file formats. Each is imported only when a file needs it."""
