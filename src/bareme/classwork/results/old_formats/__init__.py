"""Opening the output folders that earlier releases wrote."""
