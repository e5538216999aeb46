"""Installing the libraries that exercises lack."""
