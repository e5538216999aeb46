"""A student uses the page. It is a package so that its files can share one visit."""
